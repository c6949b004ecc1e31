// Loses a block that spans a multiple of 4 GiB, and leaves that multiple on the first stack: what an int of 0
// makes of an old pointer.
#include <stdint.h>

#include "planted.h"

enum { BYTES = 5000000, MOST_BLOCKS = 4096, SKIP_STATUS = 77 };

// Gives 0 if it found no such block.
FRAME uintptr_t lose_across_4_gib(void) {
  static char *blocks[MOST_BLOCKS];
  uintptr_t multiple = 0;
  for (int i = 0; i < MOST_BLOCKS && !multiple && (blocks[i] = malloc(BYTES)); i++) {
    uint32_t distance = -(uint32_t)(uintptr_t)blocks[i];
    if (!distance || distance >= BYTES) continue;
    multiple = (uintptr_t)blocks[i] + distance;
    blocks[i] = NULL;
  }
  for (int i = 0; i < MOST_BLOCKS; i++) free(blocks[i]);
  memset(blocks, 0, sizeof blocks);
  USE(blocks);
  return multiple;
}

int main(void) {
  volatile uintptr_t stale = lose_across_4_gib();
  exit(stale ? 0 : SKIP_STATUS);
}
