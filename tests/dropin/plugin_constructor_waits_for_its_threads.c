// A plug-in's constructor may start threads and wait for them, while dlopen holds the loader's lock. Drivers
// start their workers so; a wrapper that calls dlsym on one of those threads waits for ever.

#include <dlfcn.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <threads.h>

#include "case.h"

#ifdef PLUGIN

static int nested_work(void *unused) {
  (void)unused;
  churn();
  return 0;
}

static void *work(void *unused) {
  prctl(PR_SET_NAME, "worker");
  syscall(SYS_gettid);
  unshare(CLONE_FS);
  thrd_t nested;
  CHECK(thrd_create(&nested, nested_work, NULL) == thrd_success, "thrd_create failed");
  thrd_join(nested, NULL);
  return unused;
}

__attribute__((constructor, destructor)) static void run_workers(void) {
  struct timespec limit = deadline();
  CHECK(pthread_timedjoin_np(start_thread(work, NULL), NULL, &limit) == 0,
        "a worker waited for the loader's lock");
}

#else

int main(void) {
  void *plugin = dlopen("./plugin.so", RTLD_NOW);
  CHECK(plugin, "%s", dlerror());
  dlclose(plugin);
  return 0;
}

#endif
