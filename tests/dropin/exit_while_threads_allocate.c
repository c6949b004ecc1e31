// exit must end the process with its status while other threads are allocating, from main or from a signal
// handler, and destructors must still have a heap. Few games stop their workers before they quit.

#include "traffic.h"

static bool interrupted;

__attribute__((destructor)) static void allocate_at_exit(void) {
  if (!interrupted) swap_blocks();
}

static void quit(int signal_number) {
  (void)signal_number;
  interrupted = true;
  exit(42);
}

int main(int argc, char **argv) {
  if (argc > 1) {
    start_traffic();
    if (strcmp(argv[1], "main") == 0) {
      usleep(3000);
      exit(42);
    }
    signal(SIGALRM, quit);
    ualarm(3000, 0);
    for (;;) swap_blocks();
  }
  for (int i = 0; i < 30; i++) {
    const char *way = i % 2 ? "main" : "a handler";
    int status = wait_for(start_self(way), "a process that quit among busy threads");
    CHECK(WIFEXITED(status) && WEXITSTATUS(status) == 42, "exit from %s gave wait status %#x", way, status);
  }
  return 0;
}
