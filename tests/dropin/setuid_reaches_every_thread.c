// setuid must return in a program with threads, and leave no thread with the old user. Servers bind their
// port as root and then drop it; libc passes the change on by a signal to each thread that it knows.

#include <glob.h>

#include "traffic.h"

enum { NOBODY = 65534 };

int main(void) {
  alarm(10);
  start_traffic();
  churn();
  // Without privileges the call changes nothing, but still visits every thread.
  uid_t user = setuid(NOBODY) == 0 ? NOBODY : getuid();
  CHECK(setuid(user) == 0, "setuid: %s", strerror(errno));
  churn();
  glob_t threads;
  CHECK(glob("/proc/self/task/*/status", 0, NULL, &threads) == 0, "cannot list the threads");
  for (size_t i = 0; i < threads.gl_pathc; i++)
    CHECK(field_of(threads.gl_pathv[i], "Uid:") == (long)user, "%s shows the old user", threads.gl_pathv[i]);
  stop_traffic();
  return 0;
}
