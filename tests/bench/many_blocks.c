// Ends with 10 million small blocks in two lists, one kept and one lost. They are linked in random order, so
// that a search for leaks misses the cache at every step.
#include <sys/mman.h>

#include "bench.h"

enum { BLOCKS = 10000000, LOST_BLOCKS = BLOCKS / 10, SMALLEST_BYTES = 8, LARGEST_BYTES = 72 };

static void *volatile kept;

int main(void) {
  dice die = {4};
  block_list all = new_block_list(BLOCKS);
  double before = resident_mib();
  add_blocks(&all, &die, BLOCKS, SMALLEST_BYTES, LARGEST_BYTES);
  print_metric("bytes_per_block", (resident_mib() - before) * MIB / BLOCKS);
  shuffle_blocks(&all, &die);
  for (size_t i = 1; i < BLOCKS; i++) *(void **)all.blocks[i] = i == LOST_BLOCKS ? NULL : all.blocks[i - 1];
  kept = all.blocks[BLOCKS - 1];
  munmap((void *)all.blocks, BLOCKS * sizeof *all.blocks);
  return 0;
}
