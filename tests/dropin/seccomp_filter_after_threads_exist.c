// A filter that is installed when the program already has threads must meet only memory, futex, clock and
// signal-mask calls, whether it covers one thread or all. A thread of the allocator's own is caught by it
// too.

#include "sandbox.h"

static void *idle(void *unused) {
  churn();
  for (;;) sleep(100);
  return unused;
}

int main(int argc, char **argv) {
  if (argc == 1) {
    expect_success(start_self("prctl"), "a process with a filter from prctl");
    expect_success(start_self("syscall"), "a process with a filter on all threads");
    return 0;
  }
  start_thread(idle, NULL);
  churn();
  // glibc reads the overcommit setting when a thread's heap first shrinks.
  usleep(300000);
  enter_sandbox(strcmp(argv[1], "prctl") == 0 ? BY_PRCTL : BY_SYSCALL_FOR_ALL_THREADS);
  allocate_in_sandbox();
  exit(0);
}
