// A size that the kernel will not commit must give NULL, not a block that kills the program when it is
// filled. Loaders rely on this to reject a corrupt length, and caches halve a request until it succeeds.

#include <sys/mman.h>

#include "case.h"

int main(void) {
  size_t size = SIZE_MAX > UINT32_MAX ? (size_t)(16ULL << 40) : SIZE_MAX / 2;
  if (mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != MAP_FAILED)
    SKIP("this kernel commits any amount of memory");
  errno = 0;
  CHECK(!malloc(size) && errno == ENOMEM, "malloc promised %zu GiB", size >> 30);
  CHECK(!aligned_alloc(1 << 21, size), "aligned_alloc promised %zu GiB", size >> 30);
  void *block = filled_block(40 << 20, 1), *grown = realloc(block, size);
  CHECK(!grown, "realloc promised %zu GiB", size >> 30);
  CHECK(filled_with(block, 40 << 20, 1), "a refused realloc changed the block");
  return 0;
}
