// The message of a failed dlopen must still be there after allocating, starting a thread or making a system
// call. A wrapper that looks up the real function on first use erases it.

#include <dlfcn.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include "case.h"

int main(void) {
  CHECK(!dlerror(), "dlerror has a message when main starts");
  CHECK(!dlopen("no_such_plugin.so", RTLD_NOW), "a missing plug-in was loaded");
  churn();
  run_thread(churn_thread, NULL);
  prctl(PR_SET_NAME, "game");
  syscall(SYS_getpid);
  unshare(0);
  const char *error = dlerror();
  CHECK(error && strstr(error, "no_such_plugin.so"), "dlerror says: %s", error ? error : "nothing");
  return 0;
}
