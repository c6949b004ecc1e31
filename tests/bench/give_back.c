// How much of a freed level has gone back to the system after the game has sat idle, making no calls at all.
#include <stdio.h>
#include <string.h>

#include "bench.h"

enum { LEVEL_MIB = 256, IDLE_US = 10000000 };

int main(int argc, char **argv) {
  int shuffled = argc == 2 && strcmp(argv[1], "shuffled") == 0;
  if (!shuffled && (argc != 2 || strcmp(argv[1], "ordered") != 0)) {
    fputs("usage: give_back ordered|shuffled\n", stderr);
    return 2;
  }
  dice die = {8};
  block_list level = new_block_list((size_t)LEVEL_MIB * LEVEL_BLOCKS_PER_MIB);
  // Read before the allocator has a reason to set memory aside, so that whatever it keeps counts as kept.
  double before = resident_mib();
  start_sleeping_thread();
  add_level_blocks(&level, &die, LEVEL_MIB * MIB);
  double loaded = resident_mib() - before;

  // Something always outlives a level: the score, a line of the log.
  void *survivor = new_block(4 * KIB);
  if (shuffled) shuffle_blocks(&level, &die);
  free_blocks(&level, level.count);
  sleep_us(IDLE_US);

  double kept = resident_mib() - before;
  print_metric("kept_mib", kept);
  print_metric("returned_percent", 100 * (1 - kept / loaded));
  free(survivor);
  return 0;
}
