// Blocks must pass freely between malloc/free and glibc's __libc_malloc/__libc_free. Wrappers and overlays
// call the aliases to reach the real allocator without dlsym, then hand the blocks to code that uses the
// plain names.

#include "case.h"

void *__libc_malloc(size_t), *__libc_calloc(size_t, size_t), *__libc_realloc(void *, size_t);
void *__libc_memalign(size_t, size_t);
void __libc_free(void *);

int main(void) {
  for (size_t size = 24; size < 1 << 21; size *= 3) {
    char *blocks[] = {__libc_malloc(size), __libc_calloc(1, size), __libc_memalign(64, size)};
    for (int i = 0; i < 3; i++) {
      CHECK(blocks[i], "an alias failed for %zu bytes", size);
      strcpy(blocks[i], "kept");
      char *p = realloc(blocks[i], size * 2);
      CHECK(p && strcmp(p, "kept") == 0, "realloc lost a block made by an alias");
      p = __libc_realloc(p, size * 4);
      CHECK(p && strcmp(p, "kept") == 0, "__libc_realloc lost a block made by realloc");
      free(p);
    }
    __libc_free(malloc(size));
  }
  return 0;
}
