// usage: plugin_host [PLUGIN FUNCTION]...
// Unloads each plug-in before it loads the next, which usually gets the same address.
#include <dlfcn.h>

#include "planted.h"

FRAME void run_plugin(const char *path, const char *name) {
  void *plugin = dlopen(path, RTLD_NOW);
  CHECK(plugin);
  ((void (*)(void))dlsym(plugin, name))();
  dlclose(plugin);
  NO_TAIL_CALL();
}

int main(int argc, char **argv) {
  for (int i = 1; i + 1 < argc; i += 2) run_plugin(argv[i], argv[i + 1]);
  scrub();
  return 0;
}
