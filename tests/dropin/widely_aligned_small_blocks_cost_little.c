// Small blocks with a wide alignment must not make their padding resident. Collectors align chunk headers to
// 2 MiB to find them by masking.

#include "case.h"

int main(void) {
  long before = resident_mib();
  for (size_t alignment = 256 << 10; alignment <= 4 << 20; alignment *= 2)
    for (int i = 0; i < 200; i++) {
      void *block = NULL;
      CHECK(posix_memalign(&block, alignment, 100) == 0, "posix_memalign(%zu) failed", alignment);
      memset(block, 1, 100);
      long grown = resident_mib() - before;
      CHECK(grown < 96, "%ld MiB are resident after %d blocks aligned to %zu", grown, i + 1, alignment);
    }
  return 0;
}
