// In a program with one thread, a signal handler that interrupted malloc must be able to fork. Crash handlers
// and watchdogs start a reporter this way.

#include <sys/time.h>

#include "case.h"

static volatile sig_atomic_t forks;

static void arm_timer(void) {
  setitimer(ITIMER_REAL, &(struct itimerval){.it_value = {0, 300}}, NULL);
}

static void start_reporter(int signal_number) {
  (void)signal_number;
  pid_t child = fork();
  if (child == 0) _exit(0);
  int status = -1;
  waitpid(child, &status, 0);
  CHECK(status == 0, "the reporter ended with wait status %#x", status);
  if (++forks < 150) arm_timer();
}

int main(int argc, char **argv) {
  (void)argv;
  if (argc == 1) {
    expect_success(start_self("child"), "a process that forks in a signal handler");
    return 0;
  }
  signal(SIGALRM, start_reporter);
  arm_timer();
  for (unsigned i = 0; forks < 150; i++) free(malloc((size_t)16 << i % 22));
  return 0;
}
