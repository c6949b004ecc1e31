// exit, _exit, quick_exit and a re-raised SIGTERM must each end the process, with the right status, from a
// signal handler that interrupted malloc. Games quit this way on Ctrl-C; a report written at exit must not
// wait for a lock its own thread holds.

#include <sys/time.h>

#include "case.h"

static const char *ways[] = {"exit", "_exit", "quick_exit", "SIGTERM"};
static int way;

static void leave(int signal_number) {
  (void)signal_number;
  switch (way) {
    case 0:
      exit(42);
    case 1:
      _exit(42);
    case 2:
      quick_exit(42);
    case 3:
      raise(SIGTERM);
  }
}

int main(int argc, char **argv) {
  if (argc > 1) {
    while (strcmp(argv[1], ways[way]) != 0) way++;
    signal(SIGALRM, leave);
    setitimer(ITIMER_REAL, &(struct itimerval){.it_value = {0, 3000}}, NULL);
    for (unsigned i = 0;; i++) free(malloc((size_t)16 << i % 16));
  }
  for (int i = 0; i < 40; i++) {
    int status = wait_for(start_self(ways[i % 4]), "a process that quit from a signal handler");
    int right = i % 4 == 3 ? WIFSIGNALED(status) && WTERMSIG(status) == SIGTERM
                           : WIFEXITED(status) && WEXITSTATUS(status) == 42;
    CHECK(right, "%s from a signal handler gave wait status %#x", ways[i % 4], status);
  }
  return 0;
}
