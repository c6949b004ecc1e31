// Sizes that overflow or cannot be met must give NULL and ENOMEM, and a failed realloc must leave the block
// intact. File loaders pass unchecked lengths, and rounding one of those up to a size class can wrap round to
// a tiny block.
//
// flags: -Wno-use-after-free

#include "case.h"

#define REFUSED(call)                                                                \
  do {                                                                               \
    errno = 0;                                                                       \
    CHECK(!(call), "%s succeeded for size %#zx", #call, size);                       \
    CHECK(errno == ENOMEM, "%s left errno at %d for size %#zx", #call, errno, size); \
  } while (0)

int main(void) {
  size_t sizes[] = {SIZE_MAX,         SIZE_MAX - 8, SIZE_MAX - 4096, SIZE_MAX - (2 << 20),
                    SIZE_MAX / 2 + 2, PTRDIFF_MAX};
  char *kept = strdup("kept");
  for (size_t i = 0; i < LENGTH(sizes); i++) {
    size_t size = sizes[i];
    void *p;
    REFUSED(malloc(size));
    REFUSED(calloc(size, 2));
    REFUSED(calloc(1, size));
    REFUSED(realloc(kept, size));
    REFUSED(reallocarray(kept, size, 2));
    REFUSED(aligned_alloc(4096, size));
    CHECK(posix_memalign(&p, 1 << 16, size) == ENOMEM, "posix_memalign did not refuse size %#zx", size);
    CHECK(strcmp(kept, "kept") == 0, "a failed realloc changed the block");
  }
  free(kept);
  return 0;
}
