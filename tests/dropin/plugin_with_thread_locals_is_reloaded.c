// A plug-in with thread-local data must survive being reloaded while threads allocate. The loader takes that
// data from malloc and frees it in the middle of looking up another thread-local variable.

#include <dlfcn.h>

#include "traffic.h"

#ifdef PLUGIN

static _Thread_local _Alignas(64) char scratch[100000];

void *use_scratch(void *unused) {
  CHECK((uintptr_t)scratch % 64 == 0 && filled_with(scratch, sizeof scratch, 0),
        "thread-local data is not fresh");
  memset(scratch, 1, sizeof scratch);
  return unused;
}

#else

int main(void) {
  start_traffic();
  for (int i = 0; i < 40; i++) {
    void *plugin = dlopen("./plugin.so", RTLD_NOW);
    CHECK(plugin, "%s", dlerror());
    void *(*use_scratch)(void *) = dlsym(plugin, "use_scratch");
    use_scratch(NULL);
    run_thread(use_scratch, NULL);
    dlclose(plugin);
    swap_blocks();
  }
  stop_traffic();
  return 0;
}

#endif
