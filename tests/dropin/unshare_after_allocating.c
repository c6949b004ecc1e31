// A program that starts no thread must stay single-threaded however much it allocates. Container launchers
// and browser sandboxes inherit LD_PRELOAD on the way to a game, and the kernel refuses a new user namespace
// to a process with a second thread.

#include <sched.h>

#include "case.h"

int main(void) {
  for (int i = 0; i < 4; i++) {
    churn();
    usleep(30000);
  }
  int error = unshare(CLONE_NEWUSER) == 0 ? 0 : errno;
  long threads = status_field("Threads:");
  // Where user namespaces are forbidden, the thread count alone decides.
  CHECK(error == 0 || threads == 1, "unshare: %s, with %ld threads", strerror(error), threads);
  return 0;
}
