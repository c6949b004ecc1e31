// Once a program's threads have ended, the child of a raw clone must be able to allocate and to enter a
// namespace. Sandboxes fork this way, so no fork handler tells the allocator that its own thread is gone.

#include <sched.h>
#include <sys/syscall.h>

#include "case.h"

int main(void) {
  run_thread(churn_thread, NULL);
  for (int i = 0; i < 12; i++) {
    churn();
    pid_t child = i % 2 ? _Fork() : (pid_t)syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0);
    if (child == 0) {
      churn();
      CHECK(unshare(CLONE_NEWUSER) == 0 || status_field("Threads:") == 1, "the child has a second thread");
      churn();
      exit(0);
    }
    expect_success(child, "the child of a raw fork");
  }
  return 0;
}
