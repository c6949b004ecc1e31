// calloc must give zeros whatever the memory held before: after free, after a shrinking realloc, after
// malloc_trim, and when locked pages made the kernel refuse to discard it.

#include <malloc.h>
#include <sys/mman.h>

#include "case.h"

enum { COUNT = 4 };
typedef enum { FREED, SHRUNK, TRIMMED, LOCKED_AND_TRIMMED, HISTORIES } history;

static void recycle(size_t size, history past) {
  char *blocks[COUNT];
  for (int i = 0; i < COUNT; i++) blocks[i] = filled_block(size, 0xff);
  for (int i = 0; i < COUNT; i++) {
    if (past == LOCKED_AND_TRIMMED) mlock(blocks[i] + size / 2, 1);
    if (past == SHRUNK) blocks[i] = realloc(blocks[i], size / 3 + 1);
    free(blocks[i]);
  }
  if (past >= TRIMMED) malloc_trim(0);
  for (int i = 0; i < COUNT; i++) {
    size_t wanted = size + i * size / 8;
    blocks[i] = calloc(wanted, 1);
    CHECK(blocks[i] && filled_with(blocks[i], wanted, 0), "calloc(%zu) is not zero after history %d", wanted,
          past);
  }
  for (int i = 0; i < COUNT; i++) free(blocks[i]);
  munlockall();
}

int main(void) {
  for (history past = FREED; past < HISTORIES; past++)
    for (size_t size = 8; size <= 12 << 20; size = size * 2 + 3) recycle(size, past);
  return 0;
}
