// posix_spawn, vfork, system and popen must work while threads allocate. They run no fork handlers, and their
// child borrows the parent's memory, so it must leave no trace in the heap.

#include <sched.h>
#include <spawn.h>
#include <sys/prctl.h>

#include "traffic.h"

// NOLINTBEGIN(clang-analyzer-unix.Vfork, cert-env33-c): these calls are the subject
static pid_t start_with_vfork(void) {
  pid_t child = vfork();
  if (child == 0) {
    // What launchers do before exec. Either may be refused.
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    unshare(CLONE_NEWUSER);
    execl("/bin/true", "true", (char *)NULL);
    _exit(127);
  }
  return child;
}

int main(void) {
  start_traffic();
  for (int i = 0; i < 8; i++) {
    pid_t child = 0;
    CHECK(posix_spawn(&child, "/bin/true", NULL, NULL, (char *[]){"true", NULL}, environ) == 0,
          "posix_spawn failed");
    expect_success(child, "a spawned child");
    expect_success(start_with_vfork(), "a child of vfork");
    CHECK(system("exit 3") == 3 << 8, "system gave the wrong status");
    FILE *output = popen("echo spoken", "r");
    char line[16] = "";
    CHECK(output && fgets(line, sizeof line, output) && pclose(output) == 0, "popen failed");
    CHECK(strcmp(line, "spoken\n") == 0, "the child printed '%s'", line);
    swap_blocks();
  }
  stop_traffic();
  CHECK(waitpid(-1, NULL, WNOHANG | __WALL) < 0 && errno == ECHILD, "there is a child that we never started");
  return 0;
}
// NOLINTEND(clang-analyzer-unix.Vfork, cert-env33-c)
