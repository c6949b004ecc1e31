// The child of a fork must be able to allocate, free other threads' blocks and start a thread, whatever the
// parent's threads were doing. Games fork to save in the background or to start other programs, and glibc
// makes this safe.

#include "traffic.h"

static void *swap_once(void *unused) {
  swap_blocks();
  return unused;
}

int main(void) {
  start_traffic();
  for (int i = 0; i < 60; i++) {
    pid_t child = fork();
    if (child == 0) {
      swap_blocks();
      run_thread(swap_once, NULL);
      _exit(0);
    }
    expect_success(child, "a child that allocates");
  }
  stop_traffic();
  return 0;
}
