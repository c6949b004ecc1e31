// The free and realloc that dlsym finds in libc's own handle must take any block of the program.
// Foreign-function interfaces load "libc.so.6" by name, and free what strdup or a library returned.

#include <dlfcn.h>
#include <gnu/lib-names.h>

#include "case.h"

int main(void) {
  void *libc = dlopen(LIBC_SO, RTLD_NOW);
  CHECK(libc, "%s", dlerror());
  void *(*libc_malloc)(size_t) = dlsym(libc, "malloc");
  void *(*libc_realloc)(void *, size_t) = dlsym(libc, "realloc");
  void (*libc_free)(void *) = dlsym(libc, "free");
  size_t (*libc_usable_size)(void *) = dlsym(libc, "malloc_usable_size");
  for (size_t size = 8; size <= 4 << 20; size *= 2) {
    free(libc_malloc(size));
    libc_free(strdup("made by libc"));
    void *block = filled_block(size, 0x5a);
    CHECK(libc_usable_size(block) >= size, "a block of %zu bytes has no usable size", size);
    block = libc_realloc(block, size * 3);
    CHECK(block && filled_with(block, size, 0x5a), "libc's realloc lost a block of %zu bytes", size);
    libc_free(block);
  }
  return 0;
}
