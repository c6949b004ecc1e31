// When main outlives the other threads and then ends only itself, by pthread_exit or the raw exit call, the
// process must end. Runtimes with their own start-up code leave this way.

#include <sys/syscall.h>

#include "case.h"

int main(int argc, char **argv) {
  if (argc > 1) {
    run_thread(churn_thread, NULL);
    churn();
    if (strcmp(argv[1], "pthread_exit") == 0) pthread_exit(NULL);
    syscall(SYS_exit, 0);
  }
  expect_success(start_self("pthread_exit"), "a process whose last thread called pthread_exit");
  expect_success(start_self("raw"), "a process whose last thread made the exit call");
  return 0;
}
