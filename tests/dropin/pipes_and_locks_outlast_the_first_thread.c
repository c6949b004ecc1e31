// Starting a thread must neither keep the program's descriptors open nor release its file locks. A thread of
// the allocator's with its own copy of the descriptor table could do both.

#include <poll.h>
#include <sys/mman.h>

#include "case.h"

int main(void) {
  int ends[2], file = memfd_create("saved game", 0);
  struct flock lock = {.l_type = F_WRLCK};
  CHECK(pipe(ends) == 0 && fcntl(file, F_SETLK, &lock) == 0, "cannot make a pipe and a lock");
  run_thread(churn_thread, NULL);
  close(ends[1]);
  CHECK(poll(&(struct pollfd){.fd = ends[0], .events = POLLIN}, 1, PATIENCE_MS) == 1,
        "the closed pipe never reached its end");
  pid_t child = fork();
  if (child == 0) _exit(fcntl(file, F_SETLK, &lock) == 0);
  expect_success(child, "a child that must find the file locked");
  return 0;
}
