// Runs a command on one core, with every core busy, or without huge pages. No setting of the machine changes.
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bench.h"

static void keep_to_core(int core) {
  cpu_set_t only;
  CPU_ZERO(&only);
  CPU_SET(core, &only);
  if (sched_setaffinity(0, sizeof only, &only) != 0) fail("sched_setaffinity");
}

static void *spin(void *core) {
  keep_to_core(*(int *)core);
  for (;;) {
  }
  return NULL;
}

static int run(char **command) {
  execvp(*command, command);
  fail(*command);
}

// The spinners are threads of this process, so they cannot outlive it.
static int run_beside_spinners(char **command) {
  pid_t child = fork();
  if (child < 0) fail("fork");
  if (child == 0) return run(command);

  static int cores[CPU_SETSIZE];
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) != 0) fail("sched_getaffinity");
  for (int core = 0; core < CPU_SETSIZE; core++) {
    cores[core] = core;
    if (CPU_ISSET(core, &allowed)) start_thread(spin, &cores[core]);
  }
  int status = 0;
  if (waitpid(child, &status, 0) < 0) fail("waitpid");
  return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

int main(int argc, char **argv) {
  const char *condition = argc > 2 ? argv[1] : "";
  if (strcmp(condition, "busy") == 0) return run_beside_spinners(argv + 2);
  if (strcmp(condition, "one-core") == 0) {
    keep_to_core(sched_getcpu());
    return run(argv + 2);
  }
  if (strcmp(condition, "no-huge-pages") == 0) {
    if (prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0) != 0) fail("prctl");
    return run(argv + 2);
  }
  fputs("usage: condition one-core|busy|no-huge-pages COMMAND...\n", stderr);
  return 2;
}
