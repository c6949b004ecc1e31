// The heap's front door. The inline calls are the fast paths, which give up rather than wait; the others
// always finish the job. Any thread may call. Nothing here sets errno.

#pragma once

#include "heap/page_map.h"
#include "heap/thread_cache.h"
#include "options/options.h"

// Only its own thread, and that thread's signal handlers, touch this.
typedef struct {
  thread_cache *fast;   // what malloc and free try first: `cache`, or no_cache once calls are diverted
  thread_cache *cache;  // no_cache until the first slow call, and during each one
  bool busy;            // in a slow call or under a tracker's lock: a signal handler must keep out
  bool diverted;        // `fast` stays no_cache in this thread
} heap_thread;
INTERNAL _Thread_local heap_thread this_thread;

// Call once, before anything else. With `diverted`, this_thread.fast stays empty in every thread, so
// that each malloc and free reaches its slow path, where a tool can watch it.
void heap_start(const option_values *options, bool diverted);

// The same for the calling thread alone, until it is called with false.
void heap_divert_thread(bool diverted);

// Brings the heap up to this size, and fixes it there. False if it is larger or fixed already, or the system
// has too little.
bool heap_set_budget(size_t bytes);

// Gives NULL unless `cache` has a block at hand.
ALWAYS_INLINE void *heap_try_alloc(thread_cache *cache, size_t size) {
  return likely(size <= TABLED_SIZE_MAX) ? thread_cache_pop(cache, classes.by_size[size]) : NULL;
}

// Gives false unless `cache` has taken the block. Any pointer may be tried.
ALWAYS_INLINE bool heap_try_free(thread_cache *cache, void *block) {
  return thread_cache_push(cache, page_map_class(block), block);
}

// These give NULL if there is no memory. `alignment` is a power of two.
void *heap_alloc(size_t size);
void *heap_alloc_zeroed(size_t size);
void *heap_alloc_aligned(size_t size, size_t alignment);

// These take any live block, glibc's included. A failed resize gives NULL and leaves the block alone.
void *heap_resize(void *block, size_t size);
void heap_free(void *block);
size_t heap_usable_size(void *block);

// Gives all free memory back to the system. Gives whether there was any.
bool heap_trim(void);

// Whether a small block can stay where it is at a new size: it fits, and wastes no more than half. A
// forgiving heap never moves a block that shrinks.
ALWAYS_INLINE bool heap_size_suits(size_t size, size_t usable) {
  return size <= usable && (2 * size + MIN_ALIGNMENT >= usable || classes.padding);
}

// The size to ask for when a block outgrows `usable`. Spare room saves a copy at each small step.
ALWAYS_INLINE size_t heap_grown_size(size_t size, size_t usable) {
  return size > usable ? max_size(size, usable + usable / 2) : size;
}
