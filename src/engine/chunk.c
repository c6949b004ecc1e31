#include "engine/chunk.h"

#include "engine/tag.h"
#include "heap/page_heap.h"
#include "heap/slow_call.h"
#include "heap/tenant.h"
#include "heap/upkeep.h"
#include "os/sanitizers.h"

#define FIRST_CHUNK_BYTES (16 * KIB)

// Larger chunks are faulted as they are used, so that growing is no hitch.
#define DOUBLING_BYTES_MAX MIB

static void adopt(chunk *adopted, allocator *owner, char *base, size_t size, run *pages) {
  *adopted = (chunk){owner, base, size, pages};
  atomic_fetch_add_explicit(&owner->chunks, 1, memory_order_relaxed);
  if (!engine_is_sanitized) return;
  if (!allocator_is_tag(owner)) os_sanitizer_hide(base, size);
  if (pages) os_sanitizer_add_root(base, size);
}

static run *take_pages(size_t size, size_t alignment, page_source source) {
  if (this_thread.busy) return NULL;
  thread_cache *cache = slow_call_begin();
  run *pages = page_heap_take(size, alignment, RUN_ENGINE, source);
  if (!pages) {
    if (cache) thread_cache_drain(cache);
    upkeep_make_room(size);
    pages = page_heap_take(size, alignment, RUN_ENGINE, source);
  }
  slow_call_end(cache);
  return pages;
}

// `count` is 1, or wraps round for -1.
static void count_lent(const allocator *owner, size_t size, size_t count) {
  if (!owner->tag || allocator_is_tag(owner)) return;
  atomic_fetch_add_explicit(&owner->tag->lent, size * count, memory_order_relaxed);
  atomic_fetch_add_explicit(&owner->tag->lent_chunks, count, memory_order_relaxed);
}

bool chunk_take(chunk *taken, allocator *owner, size_t size, size_t alignment, bool prewarmed) {
  UNSANITIZED_SCOPE;
  if (size > ENGINE_BYTES_MAX) return false;
  size = round_up(size, PAGE_BYTES);
  page_source source = prewarmed || size <= DOUBLING_BYTES_MAX ? TAKE_FAULTED : TAKE_ANY;
  if (owner->tag && !tag_charge(owner->tag, size)) return false;
  run *pages = take_pages(size, max_size(alignment, PAGE_BYTES), source);
  if (!pages) {
    if (owner->tag) tag_refund(owner->tag, size);
    return false;
  }
  count_lent(owner, size, 1);
  // The page heap leaves the faults of a small heap, and of warm pages that were never used, to the writer.
  for (size_t at = 0; prewarmed && at < size; at += PAGE_BYTES) ((volatile char *)pages->base)[at] = 0;
  adopt(taken, owner, pages->base, size, pages);
  pages->tenant = taken;
  pages->blocks = 0;
  page_map_mark_span(pages, NO_CLASS);
  return true;
}

void chunk_borrow(chunk *borrowed, allocator *owner, char *base, size_t size) {
  adopt(borrowed, owner, base, size, NULL);
}

void chunk_give(chunk *given) {
  UNSANITIZED_SCOPE;
  atomic_fetch_sub_explicit(&given->owner->chunks, 1, memory_order_relaxed);
  if (engine_is_sanitized) os_sanitizer_show(given->base, given->size, true);
  if (!given->pages) return;
  count_lent(given->owner, given->size, SIZE_MAX);
  if (given->owner->tag) tag_refund(given->owner->tag, given->size);
  if (engine_is_sanitized) os_sanitizer_remove_root(given->base, given->size);
  thread_cache *cache = slow_call_begin();
  page_heap_give(given->pages);
  slow_call_end(cache);
}

size_t chunk_next_size(size_t held) {
  return max_size(max_size(min_size(held, DOUBLING_BYTES_MAX), held / 8), FIRST_CHUNK_BYTES);
}

ph_status chunk_blame_stranger(const void *address) {
  return chunk_at(address) || allocator_with_buffer_at(address) ? PH_WRONG_POOL : PH_FOREIGN;
}
