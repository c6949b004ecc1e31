// The part that realloc cuts off a block must become free. Loaders take a worst-case buffer for each asset
// and shrink it to fit.

#include "case.h"

int main(void) {
  long before = resident_mib();
  for (size_t size = 16 << 10; size <= 64 << 20; size *= 8)
    for (size_t total = 0; total < 128 << 20; total += size) {
      void *block = realloc(filled_block(size, 1), 200);
      CHECK(block && filled_with(block, 200, 1), "shrinking a block of %zu bytes lost its start", size);
    }
  long grown = resident_mib() - before;
  CHECK(grown < 96, "%ld MiB are resident for 2 MiB of shrunken blocks", grown);
  return 0;
}
