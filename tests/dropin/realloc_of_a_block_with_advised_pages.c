// realloc must grow a large block though the program has locked or advised some of its pages. That splits the
// kernel's mapping, and mremap then refuses to move it.

#include <sys/mman.h>

#include "case.h"

int main(void) {
  uintptr_t page = (uintptr_t)sysconf(_SC_PAGESIZE);
  for (size_t size = 256 << 10; size <= 64 << 20; size *= 4) {
    char *block = filled_block(size, 0x5a);
    void *middle = (void *)((uintptr_t)(block + size / 2) & ~(page - 1));
    CHECK(madvise(middle, page, MADV_DONTDUMP) == 0, "madvise failed on a live block");
    block = realloc(block, size * 3);
    CHECK(block && filled_with(block, size, 0x5a), "realloc lost a block of %zu bytes", size);
    block[size * 3 - 1] = 1;
    free(block);
  }
  return 0;
}
