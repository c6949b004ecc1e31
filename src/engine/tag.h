// A tag counts the bytes of one subsystem against its budgets, and keeps its blocks on pages of their own.
// Any thread may call. Hold no lock, unless it says so.

#pragma once

#include "engine/allocator.h"
#include "heap/thread_cache.h"

struct ph_tag {
  void *record;
  size_t soft_budget, hard_budget;  // SIZE_MAX without one
  allocator base;
  thread_cache *caches[PH_SEATS_];  // each is its seat's

  _Alignas(CACHE_LINE_BYTES) _Atomic size_t in_use;
  _Atomic size_t peak;
  _Atomic size_t lent;  // of `in_use`, this much is the chunks of allocators
  _Atomic size_t lent_chunks;
  _Atomic bool crossed;  // the soft budget, and the handler has yet to hear of it
  pool_set pools;
};

// The tag of this thread's malloc, or NULL.
INTERNAL _Thread_local ph_tag *scoped_tag;

// False if the hard budget has no room. Locks may be held; tag_settle must follow once they are not.
bool tag_charge(ph_tag *tag, size_t bytes);
void tag_refund(ph_tag *tag, size_t bytes);

// Tells the handler if the soft budget has been crossed. `tag` may be NULL.
void tag_announce(ph_tag *tag);
static inline void tag_settle(ph_tag *tag) {
  if (unlikely(tag) && unlikely(load_relaxed(&tag->crossed))) tag_announce(tag);
}

// One try at a block on the tag's pages. The request is valid.
void *tag_take_block(ph_tag *tag, size_t size, size_t align, bool zeroed);

// The tag on whose pages a live block lies, and its usable size; or NULL.
ph_tag *tag_of_block(const void *block, size_t *usable);

// False, having done nothing, if the block is on no tag's pages.
bool tag_free_block(void *block);

// For an allocator that is a tag.
bool allocator_is_tag(const allocator *self);
void tag_visit_locks(allocator *self, os_lock_action *action);
