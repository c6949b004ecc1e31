#include "tagged.h"

#include <string.h>

#include "engine/chunk.h"
#include "engine/events.h"
#include "heap/tool.h"
#include "servers.h"
#include "track/check/locate.h"
#include "track/labels.h"
#include "track/origin.h"

_Atomic bool malloc_is_tagged;

void tagged_involve_malloc(void) {
  store_relaxed(&malloc_is_tagged, true);
}

// Gives whether a failed request is worth another try. Nothing is, past the sizes that the engine knows.
static bool has_made_room(ph_tag *tag, size_t size) {
  bool again = event_out_of_memory(tag ? &tag->base : NULL, size) && size <= ENGINE_BYTES_MAX;
  if (!again) errno = ENOMEM;
  return again;
}

static ph_tag *recorded_tag(void *block, size_t *size) {
  const block_record *record = NULL;
  checked found;
  if (served_by == BY_TRACKER) {
    record = track_record_of(block, size);
  } else if (locate_block(block, &found) && state_of(&found) == LIVE) {
    record = found.record;
    *size = found.size;
  }
  const label *named = record ? labels_at(record_tag(record)) : NULL;
  return named ? named->tag : NULL;
}

static void *serve(size_t size, size_t alignment, bool zeroed) {
  return alignment ? serve_alloc_aligned(size, alignment)
         : zeroed  ? serve_alloc_zeroed(size)
                   : serve_alloc(size);
}

static void *try_alloc(ph_tag *tag, size_t size, size_t alignment, bool zeroed) {
  if (tag && !tracking) {
    bool fits = size <= ENGINE_BYTES_MAX && alignment <= ENGINE_BYTES_MAX;
    return fits ? tag_take_block(tag, max_size(size, 1), alignment, zeroed) : NULL;
  }
  if (tag && !tag_charge(tag, size)) return NULL;
  uint32_t outer = origin_swap_tag(tag ? tag->base.label : 0);
  void *block = serve(size, alignment, zeroed);
  origin_swap_tag(outer);
  if (tag && !block) tag_refund(tag, size);
  return block;
}

void *tagged_alloc(ph_tag *tag, size_t size, size_t alignment, bool zeroed) {
  // A tag's pages forgive nothing, and a signal handler must keep out of them. Without a label, a tracked
  // block could not be traced back to its tag.
  if (tag && (served_by == BY_FORGIVER || this_thread.busy || (tracking && !tag->base.label))) tag = NULL;
  void *block = NULL;
  while (!(block = try_alloc(tag, size, alignment, zeroed)) && has_made_room(tag, size)) continue;
  tag_settle(tag);
  return block;
}

void tagged_refund(void *block) {
  size_t size = 0;
  ph_tag *tag = recorded_tag(block, &size);
  if (tag) tag_refund(tag, size);
}

void tagged_free(void *block) {
  if (tracking) tagged_refund(block);
  if (tracking || page_map_class(block) || !tag_free_block(block)) serve_free(block);
}

// Clears the address if it lies among the program's blocks.
static void look_for_address(uintptr_t start, size_t size, const run *blocks, void *context) {
  void **address = context;
  if (blocks && (uintptr_t)*address - start < size) *address = NULL;
}

static ph_status judge(void *block) {
  size_t size = 0;
  checked found;
  if (chunk_at(block)) return PH_WRONG_POOL;
  if (served_by == BY_TRACKER) {
    if (heap_owns(block)) return track_record_of(block, &size) ? PH_OK : PH_DOUBLE_FREE;
  } else if (locate_block(block, &found)) {
    return state_of(&found) == LIVE ? PH_OK : PH_DOUBLE_FREE;
  }
  ph_status status = chunk_blame_stranger(block);
  if (status != PH_FOREIGN) return status;
  heap_walk(look_for_address, &block);
  return block ? PH_FOREIGN : PH_INTERIOR;
}

ph_status tagged_try_free(void *block) {
  ph_status status = judge(block);
  // Check reports a wrong free, and survives it.
  if (status == PH_OK || (served_by != BY_TRACKER && status != PH_WRONG_POOL)) tagged_free(block);
  return status;
}

static void *move_within(ph_tag *tag, void *block, size_t usable, size_t size) {
  if (heap_size_suits(size, usable)) return block;
  size_t roomy = heap_grown_size(size, usable);
  // Spare room must not be what breaks a budget.
  if (roomy > excess(min_size(tag->soft_budget, tag->hard_budget), load_relaxed(&tag->in_use))) roomy = size;
  void *moved = try_alloc(tag, roomy, 0, false);
  if (!moved && roomy != size) moved = try_alloc(tag, size, 0, false);
  // Shrinking never fails.
  if (!moved) return size <= usable ? block : NULL;
  memcpy(moved, block, min_size(size, usable));
  tag_free_block(block);
  return moved;
}

static void *try_resize(ph_tag *tag, void *block, size_t old_size, size_t size) {
  if (tag && !tracking) return move_within(tag, block, old_size, size);
  if (tag && !tag_charge(tag, excess(size, old_size))) return NULL;
  uint32_t outer = origin_swap_tag(tag ? tag->base.label : 0);
  void *resized = serve_resize(block, size);
  origin_swap_tag(outer);
  if (tag) tag_refund(tag, resized ? excess(old_size, size) : excess(size, old_size));
  return resized;
}

void *tagged_resize(void *block, size_t size) {
  if (!size) {
    tagged_free(block);
    return NULL;
  }
  size_t old_size = 0;
  ph_tag *tag = tracking ? recorded_tag(block, &old_size) : tag_of_block(block, &old_size);
  // A signal handler must keep out of a tag's pages.
  if (!tracking && this_thread.busy) tag = NULL;
  void *resized = NULL;
  while (!(resized = try_resize(tag, block, old_size, size)) && has_made_room(tag, size)) continue;
  tag_settle(tag);
  return resized;
}
