// Keeps pointers to memory that it has unmapped or freed, and loses blocks that would fit where that was.
#include "planted.h"

enum { LARGE = 40 << 20, HOLES = 64, HOLE_BYTES = 64 << 10, PAGE = 4096 };

static void *volatile stale[HOLES][HOLE_BYTES / PAGE];

FRAME void lose_where_a_mapping_was(void) {
  static char *volatile old;
  old = map_memory(4 * LARGE);
  munmap(old, 4 * LARGE);
  old += 4 * LARGE - LARGE / 2;
  LOSE(LARGE + 1);
}

FRAME void lose_where_a_block_was(void) {
  static void *volatile old;
  old = malloc(LARGE + 2);
  free(old);
  LOSE(LARGE + 2);
}

FRAME void lose_after_growth(void) {
  static char *volatile old;
  void *block = malloc(LARGE);
  old = map_memory(4 * LARGE);
  munmap(old, 4 * LARGE);
  old += 3 * LARGE;
  USE(realloc(block, 2 * LARGE + 3));
}

// Under check, a site's first blocks have mappings of their own.
FRAME void lose_small_ones(void) {
  char *holes[HOLES];
  for (int hole = 0; hole < HOLES; hole++) holes[hole] = map_memory(HOLE_BYTES);
  for (int hole = 0; hole < HOLES; hole++) {
    for (int page = 0; page < HOLE_BYTES / PAGE; page++)
      stale[hole][page] = holes[hole] + page * PAGE + PAGE / 2;
    munmap(holes[hole], HOLE_BYTES);
  }
  for (int count = 0; count < 100; count++) LOSE(3000);
}

int main(void) {
  lose_small_ones();
  lose_where_a_mapping_was();
  lose_where_a_block_was();
  lose_after_growth();
  scrub();
  return 0;
}
