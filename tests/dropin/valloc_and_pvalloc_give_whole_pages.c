// valloc must align to a page, and pvalloc must also round the size up to whole pages without wrapping round.
// Old engines take their I/O buffers from them.

#include <malloc.h>

#include "case.h"

int main(void) {
  size_t page = (size_t)sysconf(_SC_PAGESIZE);
  size_t sizes[] = {0, 1, page - 1, page, page + 1, 3 * page, 70001, (5 << 20) + 1};
  for (size_t i = 0; i < LENGTH(sizes); i++) {
    size_t size = sizes[i], rounded = (size + page - 1) / page * page;
    char *blocks[8];
    for (int j = 0; j < 8; j++) {
      size_t promised = j % 2 ? rounded : size;
      blocks[j] = j % 2 ? pvalloc(size) : valloc(size);
      CHECK(blocks[j] && (uintptr_t)blocks[j] % page == 0, "%zu bytes are at %p", size, (void *)blocks[j]);
      CHECK(malloc_usable_size(blocks[j]) >= promised, "a block of %zu bytes is too short", promised);
      memset(blocks[j], j, promised);
    }
    for (int j = 0; j < 8; j++) {
      CHECK(filled_with(blocks[j], j % 2 ? rounded : size, j), "blocks of %zu bytes overlap", size);
      free(blocks[j]);
    }
  }
  for (size_t below = 0; below <= 2 * page; below += page / 2) {
    errno = 0;
    CHECK(!pvalloc(SIZE_MAX - below) && errno == ENOMEM, "pvalloc(SIZE_MAX - %zu) was not refused", below);
    errno = 0;
    CHECK(!valloc(SIZE_MAX - below) && errno == ENOMEM, "valloc(SIZE_MAX - %zu) was not refused", below);
  }
  return 0;
}
