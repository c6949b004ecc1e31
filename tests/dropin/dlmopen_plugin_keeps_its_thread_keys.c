// A plug-in loaded with dlmopen must keep its thread-specific values across a call into the host that
// allocates. Its second libc numbers keys from zero again but shares each thread's slots, so any key the
// allocator takes collides with one of the plug-in's.

#include <dlfcn.h>

#include "case.h"

#ifdef PLUGIN

void call_host(void (*callback)(void)) {
  pthread_key_t keys[8];
  for (int i = 0; i < 8; i++) {
    CHECK(pthread_key_create(&keys[i], NULL) == 0, "pthread_key_create failed in the plug-in");
    pthread_setspecific(keys[i], &keys[i]);
  }
  callback();
  for (int i = 0; i < 8; i++) {
    CHECK(pthread_getspecific(keys[i]) == &keys[i], "the host's malloc overwrote the plug-in's key %d", i);
    pthread_setspecific(keys[i], NULL);
  }
}

#else

static void allocate(void) {
  free(malloc(100));
}

static void *work(void *call_host) {
  ((void (*)(void (*)(void)))call_host)(allocate);
  return NULL;
}

int main(void) {
  void *plugin = dlmopen(LM_ID_NEWLM, "./plugin.so", RTLD_NOW);
  CHECK(plugin, "%s", dlerror());
  run_thread(work, dlsym(plugin, "call_host"));
  return 0;
}

#endif
