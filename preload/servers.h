// Passes a call of the malloc family to the heap, or to the tool that is on. These are inline and end in tail
// calls, so that a tracked block's stack starts in the program. A failure gives NULL and sets errno.

#pragma once

#include <errno.h>

#include "heap/heap.h"
#include "start.h"
#include "track/blocks.h"
#include "track/check/check.h"
#include "track/check/forgive.h"

static inline void *or_no_memory(void *block) {
  if (unlikely(!block)) errno = ENOMEM;
  return block;
}

ALWAYS_INLINE void *serve_alloc(size_t size) {
  if (likely(served_by == BY_HEAP)) return or_no_memory(heap_alloc(size));
  if (served_by == BY_TRACKER) return track_alloc(size);
  return served_by == BY_CHECKER ? check_alloc(size) : forgive_alloc(size);
}

ALWAYS_INLINE void *serve_alloc_zeroed(size_t size) {
  if (likely(served_by == BY_HEAP)) return or_no_memory(heap_alloc_zeroed(size));
  if (served_by == BY_TRACKER) return track_alloc_zeroed(size);
  return served_by == BY_CHECKER ? check_alloc_zeroed(size) : forgive_alloc(size);
}

ALWAYS_INLINE void *serve_alloc_aligned(size_t size, size_t alignment) {
  if (likely(served_by == BY_HEAP)) return or_no_memory(heap_alloc_aligned(size, alignment));
  if (served_by == BY_FORGIVER) return forgive_alloc_aligned(size, alignment);
  os_frame caller = OS_CALLER();
  return (served_by == BY_CHECKER ? check_alloc_aligned : track_alloc_aligned)(size, alignment, &caller);
}

// From here on, `block` is not NULL.
ALWAYS_INLINE void serve_free(void *block) {
  if (likely(served_by == BY_HEAP)) return heap_free(block);
  if (served_by == BY_TRACKER) return track_free(block);
  return served_by == BY_CHECKER ? check_free(block) : forgive_free(block);
}

ALWAYS_INLINE void *serve_resize(void *block, size_t size) {
  if (unlikely(served_by == BY_CHECKER)) return check_resize(block, size);
  if (unlikely(!size)) {
    serve_free(block);
    return NULL;
  }
  if (likely(served_by == BY_HEAP)) return or_no_memory(heap_resize(block, size));
  return served_by == BY_TRACKER ? track_resize(block, size) : forgive_resize(block, size);
}
