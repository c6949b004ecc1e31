// The time and memory that a short-lived process takes, from fork to exit, as medians of many starts.
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bench.h"

enum { STARTS = 100 };

int main(int argc, char **argv) {
  // A leading `env NAME=VALUE...` is applied here: running env would add its own start-up to the time, and
  // preloading this program would add its memory to every child's peak.
  char **command = argv + 1;
  if (argc > 1 && strcmp(basename(*command), "env") == 0) {
    for (command++; *command && strchr(*command, '='); command++) putenv(*command);
  }
  if (!*command) {
    fputs("usage: startup [env NAME=VALUE...] PATH [ARGUMENT...]\n", stderr);
    return 2;
  }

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
