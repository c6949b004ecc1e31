// The calls that allocate and free, with glibc's behaviour at the edges. C++'s new and delete arrive
// here through libstdc++: defining them too would bypass a program that replaces only some.

#include <errno.h>
#include <malloc.h>
#include <stdlib.h>

#include "alias.h"
#include "serve.h"

FAST_PATH EXPORT void *malloc(size_t size) {
  return allocate(size);
}

FAST_PATH EXPORT void free(void *block) {
  deallocate(block);
}

FAST_PATH EXPORT void *calloc(size_t count, size_t size) {
  return allocate_zeroed(count, size);
}

FAST_PATH EXPORT void *realloc(void *block, size_t size) {
  return reallocate(block, size);
}

// Through the loader, as in glibc: the program may have a realloc of its own.
EXPORT void *reallocarray(void *block, size_t count, size_t size) {
  if (__builtin_mul_overflow(count, size, &size)) return or_no_memory(NULL);
  return realloc(block, size);
}

// The size is never trusted, since glibc lets programs get it wrong.
EXPORT void free_sized(void *block, size_t size) {
  if (likely(served_by != BY_CHECKER)) return free(block);
  if (block && is_tagged()) tagged_refund(block);
  check_free_sized(block, size);
}

EXPORT void free_aligned_sized(void *block, size_t alignment, size_t size) {
  (void)alignment;
  free_sized(block, size);
}

EXPORT size_t malloc_usable_size(void *block) {
  return usable_size_of(block);
}

// Any alignment is rounded up to a power of two.
EXPORT void *memalign(size_t alignment, size_t size) {
  if (alignment > SIZE_MAX / 2 + 1) {
    errno = EINVAL;
    return NULL;
  }
  return allocate_aligned(size, alignment <= 1 ? 1 : (size_t)2 << floor_log2(alignment - 1));
}

EXPORT int posix_memalign(void **result, size_t alignment, size_t size) {
  return allocate_aligned_into(result, alignment, size);
}

EXPORT void *valloc(size_t size) {
  return allocate_aligned(size, os_page_size());
}

EXPORT void *pvalloc(size_t size) {
  return allocate_aligned(max_size(size, round_up(size, os_page_size())), os_page_size());
}

ALIAS(aligned_alloc, memalign);
ALIAS(cfree, free);
ALIAS(__libc_malloc, malloc);
ALIAS(__libc_free, free);
ALIAS(__libc_calloc, calloc);
ALIAS(__libc_realloc, realloc);
ALIAS(__libc_memalign, memalign);
ALIAS(__libc_valloc, valloc);
ALIAS(__libc_pvalloc, pvalloc);
