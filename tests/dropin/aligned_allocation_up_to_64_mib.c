// posix_memalign, aligned_alloc and memalign must honour any power of two, with any size, and their blocks
// must work with realloc and free. Engines ask for 2 MiB and more to get huge pages or to find a chunk's
// header by masking an address.

#include <malloc.h>

#include "case.h"

int main(void) {
  for (size_t align = 8; align <= 64 << 20; align *= 2)
    for (int i = 0; i < 9; i++) {
      size_t size = (size_t[]){1, 1000, 70001}[i / 3];
      void *p = NULL;
      if (i % 3 == 0)
        CHECK(posix_memalign(&p, align, size) == 0, "posix_memalign(%zu, %zu) failed", align, size);
      else
        p = i % 3 == 1 ? aligned_alloc(align, size) : memalign(align, size);
      CHECK(p && (uintptr_t)p % align == 0, "alignment %zu, size %zu gave %p", align, size, p);
      memset(p, 0x5a, size);
      p = realloc(p, size * 3);
      CHECK(p && filled_with(p, size, 0x5a), "realloc lost a block aligned to %zu", align);
      free(p);
    }

  void *untouched = &untouched;
  CHECK(posix_memalign(&untouched, 24, 8) == EINVAL, "posix_memalign accepted alignment 24");
  CHECK(untouched == &untouched, "a failed posix_memalign changed its output");
  return 0;
}
