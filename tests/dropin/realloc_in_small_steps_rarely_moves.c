// Growing one block to 32 MiB in 4 KiB steps must move no more than 64 times that amount. Serialisers and
// file readers grow buffers this way; if every step copies the block, a load that takes a moment on glibc
// takes minutes.

#include "case.h"

enum { STEP = 4096, FINAL = 32 << 20 };

int main(void) {
  unsigned char *p = NULL;
  uint64_t moved = 0;
  for (size_t size = 0; size < FINAL; size += STEP) {
    uintptr_t before = (uintptr_t)p;
    p = realloc(p, size + STEP);
    CHECK(p, "realloc to %zu bytes failed", size + STEP);
    if ((uintptr_t)p != before) moved += size;
    CHECK(moved <= (uint64_t)64 * FINAL, "2 GiB had been moved when the block reached %zu KiB", size >> 10);
    p[size] = size / STEP % 251;
  }
  for (size_t at = 0; at < FINAL; at += STEP) CHECK(p[at] == at / STEP % 251, "byte %zu was lost", at);
  free(p);
  return 0;
}
