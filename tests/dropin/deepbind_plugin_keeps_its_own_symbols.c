// A plug-in loaded with RTLD_DEEPBIND must still prefer its own symbols to the host's. That is why it is
// loaded so: it carries another version of a library that the host has too.
//
// flags: -rdynamic

#include <dlfcn.h>

#include "case.h"

#ifdef PLUGIN

int library_version(void) {
  return 2;
}

int version_in_use(void) {
  return library_version();
}

#else

int library_version(void) {
  return 1;
}

static int version_with(int flags) {
  void *plugin = dlopen("./plugin.so", RTLD_NOW | flags);
  CHECK(plugin, "%s", dlerror());
  int version = ((int (*)(void))dlsym(plugin, "version_in_use"))();
  dlclose(plugin);
  return version;
}

int main(void) {
  CHECK(version_with(0) == 1, "an ordinary plug-in ignored the host's symbol");
  CHECK(version_with(RTLD_DEEPBIND) == 2, "a deeply bound plug-in got the host's symbol");
  return 0;
}

#endif
