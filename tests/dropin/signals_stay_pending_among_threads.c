// When every thread of the program has blocked a signal, it must stay pending, though they blocked it only
// after starting. A thread of the allocator's own must not inherit the earlier, open mask.

#include "case.h"

int main(void) {
  run_thread(churn_thread, NULL);
  usleep(50000);
  sigset_t all;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, NULL);
  int numbers[] = {SIGHUP, SIGINT, SIGTERM, SIGPIPE, SIGALRM, SIGPROF, SIGABRT, SIGSEGV, SIGSYS, SIGRTMAX};
  for (size_t i = 0; i < LENGTH(numbers); i++) {
    churn();
    kill(getpid(), numbers[i]);
    usleep(10000);
    CHECK(sigtimedwait(&all, NULL, &(struct timespec){0, 0}) == numbers[i], "signal %d did not stay pending",
          numbers[i]);
  }
  return 0;
}
