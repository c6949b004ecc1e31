// A signal that the program has blocked must stay pending until it asks for it. Main loops collect signals
// with sigwait or signalfd; a thread of the allocator's own that leaves them unblocked receives them instead,
// and SIGTERM then kills.

#include "case.h"

static void swallow(int signal_number) {
  (void)signal_number;
}

int main(void) {
  churn();
  usleep(50000);
  int numbers[] = {SIGTERM, SIGINT, SIGCHLD, SIGALRM, SIGUSR1, SIGPWR, SIGRTMIN};
  for (size_t i = 0; i < LENGTH(numbers); i++) {
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, numbers[i]);
    signal(numbers[i], swallow);
    sigprocmask(SIG_BLOCK, &set, NULL);
    churn();
    kill(getpid(), numbers[i]);
    usleep(20000);
    CHECK(sigtimedwait(&set, NULL, &(struct timespec){0, 0}) == numbers[i],
          "blocked signal %d was delivered instead of staying pending", numbers[i]);
  }
  return 0;
}
