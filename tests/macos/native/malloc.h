// What the shared tests expect of glibc's allocator.

#pragma once

#include <malloc/malloc.h>
#include <stdlib.h>

#define malloc_usable_size malloc_size

// macOS refuses a size that is no multiple of the alignment.
static inline void *aligned_alloc_of_any_size(size_t alignment, size_t size) {
  void *block = NULL;
  return posix_memalign(&block, alignment, size) == 0 ? block : NULL;
}
#define aligned_alloc aligned_alloc_of_any_size
