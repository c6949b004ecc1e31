// The host must be able to measure, resize and free blocks made by a plug-in loaded with RTLD_DEEPBIND. Such
// a plug-in's malloc is glibc's, so a preloaded free, realloc or malloc_usable_size receives pointers from a
// heap that is not its own.

#include <dlfcn.h>
#include <malloc.h>

#include "case.h"

#ifdef PLUGIN

char *make(size_t size) {
  char *p = malloc(size);
  return p ? strcpy(p, "kept") : NULL;
}

#else

int main(void) {
  void *plugin = dlopen("./plugin.so", RTLD_NOW | RTLD_DEEPBIND);
  CHECK(plugin, "%s", dlerror());
  char *(*make)(size_t) = dlsym(plugin, "make");
  for (size_t size = 8; size <= 1 << 21; size *= 2) {
    free(make(size));
    char *p = make(size);
    CHECK(p && malloc_usable_size(p) >= size, "the plug-in's block of %zu bytes has no usable size", size);
    p = realloc(p, size * 3);
    CHECK(p && strcmp(p, "kept") == 0, "realloc lost the plug-in's block of %zu bytes", size);
    free(p);
  }
  return 0;
}

#endif
