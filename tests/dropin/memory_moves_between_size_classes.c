// Memory freed in one block size must be reusable for another. Each level of a game has its own mix of sizes;
// pools that never give pages up grow to the sum of all the peaks instead of the largest one.

#include "case.h"

enum { PHASE = 16 << 20 };

int main(void) {
  long before = resident_mib();
  for (size_t size = 128; size <= 256 << 10; size *= 2) {
    void **list = NULL;
    for (size_t held = 0; held < PHASE; held += size) {
      void **p = malloc(size);
      CHECK(p, "malloc(%zu) failed", size);
      memset(p, 1, size);
      *p = list;
      list = p;
    }
    long grown = resident_mib() - before;
    CHECK(grown < 96, "%ld MiB resident with 16 MiB live, in the phase of %zu-byte blocks", grown, size);
    while (list) {
      void **next = *list;
      free(list);
      list = next;
    }
  }
  return 0;
}
