// When a thread other than main forks, the child must end once that thread and those it starts have returned.
// Background savers are written this way.

#include "traffic.h"

static void *fork_and_return(void *child) {
  *(pid_t *)child = fork();
  if (*(pid_t *)child == 0) {
    swap_blocks();
    start_thread(churn_thread, NULL);
  }
  return NULL;
}

int main(void) {
  start_traffic();
  for (int i = 0; i < 4; i++) {
    pid_t child = 0;
    run_thread(fork_and_return, &child);
    expect_success(child, "a child whose threads had all returned");
  }
  stop_traffic();
  return 0;
}
