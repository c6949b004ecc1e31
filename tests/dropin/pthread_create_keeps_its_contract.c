// pthread_create must report its errors, pass on the caller's signal mask and leave that mask alone, also in
// a program whose thread-local data would not fit a small stack.

#include "case.h"

static _Thread_local char scratch[2 << 20];

static void *check_mask(void *result) {
  sigset_t blocked;
  pthread_sigmask(SIG_BLOCK, NULL, &blocked);
  CHECK(sigismember(&blocked, SIGUSR1) && !sigismember(&blocked, SIGTERM), "the signal mask changed");
  CHECK(filled_with(scratch, sizeof scratch, 0), "thread-local data is not zero");
  churn();
  return result;
}

int main(int argc, char **argv) {
  (void)argv;
  if (argc == 1) {
    expect_success(start_self("child"), "a process in which pthread_create once failed");
    return 0;
  }
  sigset_t set;
  sigemptyset(&set);
  sigaddset(&set, SIGUSR1);
  pthread_sigmask(SIG_SETMASK, &set, NULL);

  pthread_t thread;
  pthread_attr_t impossible;
  pthread_attr_init(&impossible);
  pthread_attr_setstacksize(&impossible, SIZE_MAX / 4 * 3);
  CHECK(pthread_create(&thread, &impossible, check_mask, NULL) != 0, "a thread got an impossible stack");
  CHECK(run_thread(check_mask, &set) == &set, "the thread's result was lost");
  // The thread that never started must not be waited for.
  pthread_exit(check_mask(NULL));
}
