// usage: host PLUGIN ARGUMENT...
// Runs a plug-in's main, as an interpreter loads a binding: the libraries that it needs stay its own.

#include <dlfcn.h>
#include <stddef.h>

int main(int count, char **arguments) {
  void *plugin = dlopen(arguments[1], RTLD_LAZY | RTLD_LOCAL);
  int (*start)(int, char **) = plugin ? (int (*)(int, char **))dlsym(plugin, "main") : NULL;
  return start ? start(count - 1, arguments + 1) : 1;
}
