// A threaded program must run under a filter that was installed before it started, and that kills on
// scheduling and memory-policy calls. systemd starts hardened game servers so, and no wrapper sees it happen.

#include "sandbox.h"

#define FORBID(name) ON_CALL(name, SECCOMP_RET_KILL_PROCESS)

int main(int argc, char **argv) {
  (void)argv;
  if (argc > 1) {
    run_thread(churn_thread, NULL);
    allocate_in_sandbox();
    return 0;
  }
  // systemd's groups @resources and @memlock.
  struct sock_filter rules[] = {LOAD_CALL_NUMBER,
                                FORBID(sched_setscheduler),
                                FORBID(sched_setattr),
                                FORBID(sched_setparam),
                                FORBID(sched_setaffinity),
                                FORBID(setpriority),
                                FORBID(ioprio_set),
                                FORBID(mbind),
                                FORBID(set_mempolicy),
                                FORBID(move_pages),
                                FORBID(mlock),
                                FORBID(munlock),
                                OTHERWISE(SECCOMP_RET_ALLOW)};
  install_filter(&(struct sock_fprog){LENGTH(rules), rules}, BY_PRCTL);
  expect_success(start_self("filtered"), "a process that started inside a filter");
  return 0;
}
