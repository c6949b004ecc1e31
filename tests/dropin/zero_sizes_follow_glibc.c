// Requests for zero bytes must give distinct non-null blocks, and realloc(p, 0) must free p and give NULL.
// Programs tested only on glibc treat a null malloc(0) as out of memory, and use realloc(p, 0) as free
// without keeping the result.

#include "case.h"

int main(void) {
  void *blocks[6] = {malloc(0), malloc(0), calloc(0, 8), realloc(NULL, 0), aligned_alloc(64, 0)};
  CHECK(posix_memalign(&blocks[5], 64, 0) == 0, "posix_memalign refused size 0");
  for (int i = 0; i < 6; i++) {
    CHECK(blocks[i], "zero-size request %d gave NULL", i);
    for (int j = 0; j < i; j++)
      CHECK(blocks[i] != blocks[j], "zero-size requests %d and %d gave the same block", j, i);
  }
  for (int i = 0; i < 6; i++) free(blocks[i]);
  CHECK(realloc(malloc(100), 0) == NULL, "realloc(p, 0) gave a block, which such programs leak");
  return 0;
}
