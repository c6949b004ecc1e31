// mallinfo2 must count the blocks the program holds, and mallopt must be harmless. Memory overlays, cache
// budgets and leak tests read it; left to glibc, it describes an empty heap.

#include <malloc.h>

#include "case.h"

static long long in_use(void) {
  struct mallinfo2 info = mallinfo2();
  return (long long)info.uordblks + (long long)info.hblkhd;
}

int main(void) {
  static void *blocks[16384];
  mallopt(M_ARENA_MAX, 2);
  long long before = in_use();
  for (int i = 0; i < 16384; i++) CHECK((blocks[i] = malloc(1024)), "malloc failed");
  long long held = in_use();
  CHECK(held - before >= 12 << 20, "holding 16 MiB raised the bytes in use by %lld", held - before);
  for (int i = 0; i < 16384; i++) free(blocks[i]);
  CHECK(held - in_use() >= 8 << 20, "freeing 16 MiB lowered the bytes in use by %lld", held - in_use());
  return 0;
}
