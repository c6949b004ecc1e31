// A plug-in loaded with RTLD_DEEPBIND must be able to resize and free the host's blocks, and those that libc
// allocates for it. Audio middleware and language modules are loaded this way, which binds their free to
// glibc's, past any preloaded library.

#include <dlfcn.h>

#include "case.h"

#ifdef PLUGIN

void take(char *block) {
  free(strdup("made by libc for the plug-in"));
  block = realloc(block, 5000);
  CHECK(block && strcmp(block, "kept") == 0, "the plug-in's realloc lost the host's block");
  free(block);
}

#else

int main(void) {
  void *plugin = dlopen("./plugin.so", RTLD_NOW | RTLD_DEEPBIND);
  CHECK(plugin, "%s", dlerror());
  void (*take)(char *) = dlsym(plugin, "take");
  for (int i = 0; i < 100; i++) take(strdup("kept"));
  return 0;
}

#endif
