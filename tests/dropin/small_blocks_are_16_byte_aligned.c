// Every block, even one of a single byte, must be aligned for max_align_t as on glibc. Compilers have assumed
// this when choosing vector stores, and programs keep tags in the low four bits of heap pointers.

#include <stddef.h>

#include "case.h"

int main(void) {
  for (size_t size = 1100; size > 0; size--) {
    void *blocks[12];
    for (int i = 0; i < 12; i++) {
      blocks[i] = i % 3 == 0 ? malloc(size) : i % 3 == 1 ? calloc(1, size) : realloc(malloc(2000), size);
      CHECK(blocks[i], "no block of %zu bytes", size);
      CHECK((uintptr_t)blocks[i] % _Alignof(max_align_t) == 0, "a block of %zu bytes is at %p", size,
            blocks[i]);
    }
    for (int i = 0; i < 12; i++) free(blocks[i]);
  }
  return 0;
}
