// Once its threads are joined, a program may copy itself with _Fork or a bare system call, and the copy must
// allocate, give memory back and fork in its turn. Sandboxes make their processes this way.

#include <sys/syscall.h>

#include "case.h"

static void live_as_child(void) {
  long before = resident_mib();
  void *blocks[1000];
  for (size_t i = 0; i < LENGTH(blocks); i++) blocks[i] = filled_block(100000, 1);
  for (size_t i = 0; i < LENGTH(blocks); i++) free(blocks[i]);
  CHECK(resident_mib() - before < 64, "the copy kept %ld of 95 MiB", resident_mib() - before);
  pid_t child = fork();
  if (child == 0) _exit(0);
  expect_success(child, "the copy's child");
  _exit(0);
}

int main(void) {
  for (int i = 0; i < 4; i++) {
    run_thread(churn_thread, NULL);
    pid_t child = i % 2 ? _Fork() : (pid_t)syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0);
    if (child == 0) live_as_child();
    expect_success(child, "a copy made without fork handlers");
  }
  return 0;
}
