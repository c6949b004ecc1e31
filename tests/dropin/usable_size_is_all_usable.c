// Every byte that malloc_usable_size reports must belong to the block and survive realloc. SQLite, Redis and
// growing containers use the spare room without telling the allocator.

#include <malloc.h>

#include "case.h"

int main(void) {
  CHECK(malloc_usable_size(NULL) == 0, "NULL has a usable size");
  for (size_t size = 1; size < 6 << 20; size += size / 4 + 1) {
    void *blocks[6];
    size_t usable[6];
    for (int i = 0; i < 6; i++) {
      blocks[i] = i % 3 == 0 ? malloc(size) : i % 3 == 1 ? calloc(size, 1) : memalign(256, size);
      usable[i] = malloc_usable_size(blocks[i]);
      CHECK(usable[i] >= size, "a block of %zu bytes has %zu usable", size, usable[i]);
      memset(blocks[i], i + 1, usable[i]);
    }
    for (int i = 0; i < 6; i++) {
      CHECK(malloc_usable_size(blocks[i]) == usable[i], "the usable size of %zu bytes changed", size);
      void *grown = realloc(blocks[i], 2 * usable[i] + 100);
      CHECK(grown && filled_with(grown, usable[i], i + 1), "spare bytes of a %zu-byte block were lost", size);
      free(grown);
    }
  }
  return 0;
}
