// When main calls pthread_exit, the process must end with status 0 once the program's last thread does. POSIX
// promises it; a thread of the allocator's own would keep the process alive for ever, with its signals
// blocked.

#include "case.h"

static void *work(void *unused) {
  usleep(50000);
  churn();
  return unused;
}

int main(int argc, char **argv) {
  (void)argv;
  if (argc > 1) {
    start_thread(work, NULL);
    churn();
    pthread_exit(NULL);
  }
  int status = wait_for(start_self("child"), "a process whose own threads had all exited");
  CHECK(status == 0, "the process ended with wait status %#x", status);
  return 0;
}
