// The time and memory that a short-lived process takes, from fork to exit, as medians of many starts.
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bench.h"

enum { STARTS = 400 };

// Starts again without the preload and keeps it for the children alone, so that an allocator adds nothing to
// the cost of this program's fork.
static void pass_preload_on(char **argv) {
  const char *preload = getenv("LD_PRELOAD");
  if (preload) {
    setenv("CHILD_PRELOAD", preload, 1);
    unsetenv("LD_PRELOAD");
    execv("/proc/self/exe", argv);
    fail("/proc/self/exe");
  }
  preload = getenv("CHILD_PRELOAD");
  if (preload) setenv("LD_PRELOAD", preload, 1);
}

int main(int argc, char **argv) {
  if (argc < 2) {
    fputs("usage: startup PATH [ARGUMENT...]\n", stderr);
    return 2;
  }
  pass_preload_on(argv);
  char **command = argv + 1;

  double times[STARTS];
  double peaks[STARTS];
  for (size_t i = 0; i < STARTS; i++) {
    double start = now_us();
    pid_t child = fork();
    if (child == 0) {
      execv(*command, command);
      fail(*command);
    }
    int status = 0;
    struct rusage usage;
    if (child < 0 || wait4(child, &status, 0, &usage) < 0) fail("fork");
    times[i] = now_us() - start;
    peaks[i] = (double)usage.ru_maxrss;
    if (status != 0) {
      fprintf(stderr, "startup: %s failed\n", *command);
      return 1;
    }
  }
  print_metric("start_us", sort_for_median(times, STARTS));
  print_metric("start_kib", sort_for_median(peaks, STARTS));
  return 0;
}
