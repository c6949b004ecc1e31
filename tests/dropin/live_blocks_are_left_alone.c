// Once a block is handed out, the allocator must not write it, nor read it unguarded, even at exit. Programs
// fill fresh memory at once and put guard pages inside blocks for fiber stacks; a pre-faulting thread or a
// leak scan loses those writes or crashes.

#include <sys/mman.h>

#include "case.h"

enum { COUNT = 200, SIZE = 256 << 10 };

int main(void) {
  static unsigned char *blocks[COUNT];
  size_t page = (size_t)sysconf(_SC_PAGESIZE), data = SIZE - page;
  for (int i = 0; i < COUNT; i++) {
    CHECK((blocks[i] = aligned_alloc(page, SIZE)), "aligned_alloc failed");
    CHECK(mprotect(blocks[i] + data, page, PROT_NONE) == 0, "a page of a block cannot be protected");
    memset(blocks[i], i + 1, data);
  }
  usleep(200000);
  for (int i = 0; i < COUNT; i++) {
    CHECK(filled_with(blocks[i], data, i + 1), "block %d changed while the program held it", i);
    if (i % 10 == 0) continue;  // still live, and still guarded, at exit
    mprotect(blocks[i] + data, page, PROT_READ | PROT_WRITE);
    free(blocks[i]);
  }
  return 0;
}
