// syscall and prctl must pass on every argument, result and error. Engines make their futex and mapping calls
// through them, and the last argument is the one that a wrapper drops.

#include <sched.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include "case.h"

#define FAILS_WITH(error, call) \
  (errno = 0, CHECK((call) == -1 && errno == (error), "%s left errno at %d", #call, errno))

static void *make_calls(void *unused) {
  int source = memfd_create("source", 0), target = memfd_create("target", 0);
  CHECK(write(source, "skip kept", 9) == 9, "cannot write a file");
  off64_t from = 5;
  char text[16];
  errno = EDOM;
  CHECK(syscall(SYS_copy_file_range, source, &from, target, NULL, 4, 0) == 4, "copy_file_range failed");
  CHECK(prctl(PR_SET_NAME, "renderer") == 0 && prctl(PR_GET_NAME, text) == 0 && strcmp(text, "renderer") == 0,
        "prctl lost the thread's name");
  CHECK(unshare(0) == 0 && errno == EDOM, "calls that succeeded set errno to %d", errno);
  CHECK(strcmp(read_text(target, text, sizeof text), "kept") == 0, "copy_file_range copied '%s'", text);

  FAILS_WITH(EINVAL, syscall(SYS_copy_file_range, source, NULL, target, NULL, 4, 1));
  FAILS_WITH(EBADF, syscall(SYS_close, -1));
  FAILS_WITH(EINVAL, prctl(PR_GET_NO_NEW_PRIVS, 0, 0, 0, 1));
  FAILS_WITH(EINVAL, unshare(1));
  FAILS_WITH(EBADF, setns(-1, 0));
  return unused;
}

int main(void) {
  if (unshare(0) != 0) SKIP("unshare is not allowed here");
  make_calls(NULL);
  run_thread(make_calls, NULL);
  return 0;
}
