// Strings and objects must pass both ways between a C++ host and a plug-in loaded with RTLD_DEEPBIND, whose
// own copy of the C++ runtime calls malloc and free directly. Middleware ships with the runtime linked in.
//
// flags: -static-libstdc++ -Wl,--exclude-libs,ALL

#include <dlfcn.h>

#include <string>

#include "case.h"

#ifdef PLUGIN

extern "C" std::string *doubled(std::string *text) {
  *text += *text;
  auto *copy = new std::string(*text);
  delete text;
  return copy;
}

#else

int main() {
  void *plugin = dlopen("./plugin.so", RTLD_LAZY | RTLD_DEEPBIND);
  CHECK(plugin, "%s", dlerror());
  auto doubled = (std::string * (*)(std::string *)) dlsym(plugin, "doubled");
  for (size_t size = 20; size < 4 << 20; size *= 3) {
    std::string *text = doubled(new std::string(size, 'x'));
    CHECK(*text == std::string(2 * size, 'x'), "a string of %zu bytes came back changed", size);
    delete text;
  }
  return 0;
}

#endif
