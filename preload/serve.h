// The malloc family: its fast paths, and the way on to tags or a server. One file on each system includes
// this and gives the calls their names.

#pragma once

#include <string.h>

#include "servers.h"
#include "tagged.h"

// A line of its own keeps a fast path to one fetch.
#define FAST_PATH __attribute__((hot, aligned(CACHE_LINE_BYTES)))

ALWAYS_INLINE bool is_tagged(void) {
  return unlikely(load_relaxed(&malloc_is_tagged));
}

NOINLINE static void *slow_malloc(size_t size) {
  ensure_started();
  return is_tagged() ? tagged_alloc(scoped_tag, size, 0, false) : serve_alloc(size);
}

// Calling malloc by name would reach a program's own wrapper of it.
ALWAYS_INLINE void *allocate(size_t size) {
  void *block = heap_try_alloc(this_thread.fast, size);
  return likely(block) ? block : slow_malloc(size);
}

NOINLINE static void slow_free(void *block) {
  if (block) return is_tagged() ? tagged_free(block) : serve_free(block);
}

ALWAYS_INLINE void deallocate(void *block) {
  if (unlikely(!heap_try_free(this_thread.fast, block))) slow_free(block);
}

NOINLINE static void *slow_calloc(size_t size) {
  ensure_started();
  return is_tagged() ? tagged_alloc(scoped_tag, size, 0, true) : serve_alloc_zeroed(size);
}

ALWAYS_INLINE void *allocate_zeroed(size_t count, size_t size) {
  if (unlikely(__builtin_mul_overflow(count, size, &size))) return or_no_memory(NULL);
  void *block = heap_try_alloc(this_thread.fast, size);
  return likely(block) ? memset(block, 0, size) : slow_calloc(size);
}

NOINLINE static void *slow_realloc(void *block, size_t size) {
  return is_tagged() ? tagged_resize(block, size) : serve_resize(block, size);
}

// Blocks are multiples of 16 bytes, and at these sizes a loop beats a call.
ALWAYS_INLINE void copy_small(char *to, const char *from, size_t size) {
  size_t at = 0;
  do {
    memcpy(to + at, from + at, MIN_ALIGNMENT);
    OPAQUE(at);
    at += MIN_ALIGNMENT;
  } while (at < size);
}

ALWAYS_INLINE void *reallocate(void *block, size_t size) {
  enum { INLINE_COPY_MAX = 256 };
  if (!block) return allocate(size);
  thread_cache *cache = this_thread.fast;
  size_class cls = page_map_class(block);
  size_t usable = classes.usable[cls];
  if (unlikely(!size || !cls || cache == &no_cache)) return slow_realloc(block, size);
  if (heap_size_suits(size, usable)) return block;
  void *moved = usable <= INLINE_COPY_MAX ? heap_try_alloc(cache, heap_grown_size(size, usable)) : NULL;
  if (unlikely(!moved)) return slow_realloc(block, size);
  copy_small(moved, block, min_size(size, usable));
  if (unlikely(!thread_cache_push(cache, cls, block))) slow_free(block);
  return moved;
}

ALWAYS_INLINE size_t usable_size_of(void *block) {
  if (!block) return 0;
  if (likely(served_by == BY_HEAP)) return heap_usable_size(block);
  if (served_by == BY_TRACKER) return track_usable_size(block);
  return served_by == BY_CHECKER ? check_usable_size(block) : forgive_usable_size(block);
}

// Inlined, so that the caller it notes is the program.
ALWAYS_INLINE void *allocate_aligned(size_t size, size_t alignment) {
  ensure_started();
  return is_tagged() ? tagged_alloc(scoped_tag, size, alignment, false)
                     : serve_alloc_aligned(size, alignment);
}

ALWAYS_INLINE int allocate_aligned_into(void **result, size_t alignment, size_t size) {
  if (alignment < sizeof(void *) || alignment & (alignment - 1)) return EINVAL;
  void *block = allocate_aligned(size, alignment);
  if (!block) return ENOMEM;
  *result = block;
  return 0;
}
