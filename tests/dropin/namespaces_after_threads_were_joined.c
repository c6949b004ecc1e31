// Once a program has joined its threads it must be able to make and enter namespaces, by libc's functions or
// by syscall. Launchers unpack on a few threads and then build their container.

#include <sched.h>
#include <sys/syscall.h>

#include "case.h"

static void work_on_a_thread(void) {
  run_thread(churn_thread, NULL);
  churn();
  // pthread_join returns a moment before the kernel has let go of the thread.
  usleep(100000);
}

static void enter_namespaces(bool by_syscall) {
  work_on_a_thread();
  int flags = CLONE_NEWUSER | CLONE_NEWNS;
  if ((by_syscall ? syscall(SYS_unshare, flags) : unshare(flags)) != 0) {
    CHECK(errno != EINVAL, "unshare was refused, with %ld threads", status_field("Threads:"));
    SKIP("namespaces are not allowed here");
  }
  work_on_a_thread();
  int mounts = open("/proc/self/ns/mnt", O_RDONLY);
  long result = by_syscall ? syscall(SYS_setns, mounts, 0) : setns(mounts, CLONE_NEWNS);
  CHECK(result == 0, "setns: %s", strerror(errno));
  work_on_a_thread();
}

int main(int argc, char **argv) {
  if (argc > 1) {
    enter_namespaces(strcmp(argv[1], "syscall") == 0);
    return 0;
  }
  expect_success(start_self("libc"), "a process that calls unshare and setns");
  expect_success(start_self("syscall"), "a process that makes the system calls");
  return 0;
}
