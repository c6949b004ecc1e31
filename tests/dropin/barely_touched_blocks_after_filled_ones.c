// Barely touched blocks must cost little even when earlier blocks of their size were filled. A game loads
// textures and then makes fiber stacks; an allocator that has learnt to fault ahead must unlearn it.

#include "case.h"

enum { FILLED = 64 << 20, SPARSE = 768 << 20 };

int main(void) {
  run_thread(churn_thread, NULL);
  for (size_t size = 256 << 10; size <= 4 << 20; size *= 4) {
    for (size_t total = 0; total < FILLED; total += size) filled_block(size, 1);
    long before = resident_mib();
    for (size_t total = 0; total < SPARSE; total += size) {
      char *block = malloc(size);
      CHECK(block, "no block of %zu bytes", size);
      block[size - 1] = 1;
      long grown = resident_mib() - before;
      CHECK(grown < 96, "one byte in each of %zu blocks of %zu KiB made %ld MiB resident", total / size,
            size >> 10, grown);
    }
  }
  return 0;
}
