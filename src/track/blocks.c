#include "track/blocks.h"

#include <errno.h>
#include <string.h>

#include "heap/big_block.h"
#include "heap/heap.h"
#include "heap/tool.h"
#include "os/probe.h"
#include "track/fill.h"
#include "track/frames/frames.h"
#include "track/origin.h"
#include "track/wipe_stack.h"

// What every block takes beyond its size. In a big block it is only a gap.
enum { EXTRA_BYTES = sizeof(block_record) };

static size_t with_extra(size_t size) {
  return max_size(size, size + EXTRA_BYTES);
}

static void *no_memory(void) {
  errno = ENOMEM;
  return NULL;
}

// Where a block's record is. Without one the block is glibc's, or the program has written over it.
typedef struct {
  block_record *record;
  size_t size;  // that was asked for
  size_t room;  // the most that it could be in this place
  run *big;
} placement;

ALWAYS_INLINE placement small_placement(void *block, size_class cls) {
  block_record *record = small_record(block, class_bytes(cls));
  return (placement){record, record_small_size(record), excess(classes.usable[cls], EXTRA_BYTES), NULL};
}

static placement placement_of(void *block) {
  size_class cls = page_map_class(block);
  if (cls) return small_placement(block, cls);
  run *big = heap_big_block(block);
  if (!big) return (placement){0};
  big_record *note = big_record_of(big);
  return (placement){&note->record, note->size, big_block_usable(big) - classes.padding - EXTRA_BYTES, big};
}

static bool is_recorded(const placement *place, const void *block) {
  return place->record && record_is_live(place->record, block);
}

static void write_record(const placement *place, void *block, size_t size, stack_id stack) {
  if (place->big) big_record_of(place->big)->size = size;
  if (!place->record) return;
  uint64_t origin = origin_now(stack);
  record_write(place->record, block, place->big ? 0 : size, stack, origin);
  frames_note_allocation(block, size, stack);
}

static void rewrite_record(const placement *old, void *block, size_t size, stack_id stack) {
  frames_note_free(old->record, old->size);
  write_record(old, block, size, stack);
}

// --- Allocating

#define UNZEROED_BYTES_MIN MIB

static NOINLINE void *take_from_heap(size_t size, size_t alignment, stack_id stack, bool zeroed) {
  uint64_t began = frames_begin_slow_path();
  char *block = heap_alloc_aligned(with_extra(size), alignment);
  frames_end_slow_path(began);
  if (unlikely(!block)) return no_memory();
  placement place = placement_of(block);
  if (zeroed) memset(block, 0, place.big ? min_size(size, place.big->size - place.big->zero_tail) : size);
  write_record(&place, block, size, stack);
  return block;
}

static NOINLINE void *alloc_slowly(size_t size, size_t alignment, stack_id stack) {
  return wipe_stack(
      take_from_heap(size, alignment, stack, size < UNZEROED_BYTES_MIN || !frames.spares_big_blocks));
}

static NOINLINE void *alloc_big_zeroed(size_t size, stack_id stack) {
  return wipe_stack(take_from_heap(size, MIN_ALIGNMENT, stack, true));
}

// Makes no call once it has the block, and so leaves no copy of the pointer on the stack.
ALWAYS_INLINE void *alloc_for(size_t size, stack_id stack) {
  if (unlikely(size > TABLED_SIZE_MAX - EXTRA_BYTES)) return alloc_slowly(size, MIN_ALIGNMENT, stack);
  size_class cls = classes.by_size[size + EXTRA_BYTES];
  char *block = likely(this_origin.entry) ? thread_cache_pop(this_thread.cache, cls) : NULL;
  if (unlikely(!block)) return alloc_slowly(size, MIN_ALIGNMENT, stack);
  uint64_t origin = origin_now(stack);
  size_t slot_bytes = class_bytes(cls);
  fill_in_steps(block, 0, slot_bytes);
  record_write(small_record(block, slot_bytes), block, size, stack, origin);
  return frames_note_allocation(block, size, stack);
}

NOINLINE void *track_alloc(size_t size) {
  os_frame caller = OS_CALLER();
  return alloc_for(size, stacks_current(&caller));
}

NOINLINE void *track_alloc_zeroed(size_t size) {
  os_frame caller = OS_CALLER();
  stack_id stack = stacks_current(&caller);
  return likely(size < UNZEROED_BYTES_MIN) ? alloc_for(size, stack) : alloc_big_zeroed(size, stack);
}

void *track_alloc_aligned(size_t size, size_t alignment, const os_frame *caller) {
  return alloc_slowly(size, alignment, stacks_current(caller));
}

// --- Freeing

static NOINLINE void return_to_heap(void *block) {
  uint64_t began = frames_begin_slow_path();
  heap_free(block);
  frames_end_slow_path(began);
}

static NOINLINE void free_slowly(void *block) {
  placement place = placement_of(block);
  if (is_recorded(&place, block)) {
    frames_note_free(place.record, place.size);
    record_erase(place.record);
  }
  return_to_heap(block);
}

static NOINLINE void free_past_cache(void *block, block_record was) {
  frames_note_free(&was, record_small_size(&was));
  return_to_heap(block);
}

ALWAYS_INLINE void free_small(void *block, size_class cls, block_record *record) {
  block_record was = *record;
  record_erase(record);
  if (likely(thread_cache_push(this_thread.cache, cls, block))) {
    frames_note_free(&was, record_small_size(&was));
  } else {
    free_past_cache(block, was);
    wipe_stack(NULL);
  }
}

void track_free(void *block) {
  size_class cls = page_map_class(block);
  block_record *record = small_record(block, class_bytes(cls));
  if (likely(cls && record_is_live(record, block))) {
    free_small(block, cls, record);
  } else if (block) {
    free_slowly(block);
    wipe_stack(NULL);
  }
}

size_t track_usable_size(void *block) {
  placement place = placement_of(block);
  if (is_recorded(&place, block)) return place.size;
  return place.record ? place.room : heap_usable_size(block);
}

const block_record *track_record_of(void *block, size_t *size) {
  placement place = placement_of(block);
  *size = place.size;
  return is_recorded(&place, block) ? place.record : NULL;
}

// --- Resizing

// Pages that the program may never touch must not become resident.
static void zero_growth(char *block, size_t from, size_t to) {
  enum { DISCARDED_BYTES_MIN = 4 * MIB };
  if (to <= from) return;
  char *first_page = (char *)round_up((uintptr_t)block + from, os_page_size());
  char *last_page = (char *)round_down((uintptr_t)block + to, os_page_size());
  if (to - from >= DISCARDED_BYTES_MIN && os_discard(first_page, (size_t)(last_page - first_page))) {
    memset(last_page, 0, (size_t)(block + to - last_page));
    to = (size_t)(first_page - block);
  }
  memset(block + from, 0, to - from);
}

// The heap may move the block and leaves it without a record meanwhile, so no scan may come between.
static void *resize_big(const placement *old, void *block, size_t size, stack_id stack) {
  uint64_t blocked = os_block_signals();
  block_record before = *old->record;
  record_erase(old->record);
  uint64_t began = frames_begin_slow_path();
  char *resized = heap_resize(block, with_extra(size));
  frames_end_slow_path(began);
  if (resized) {
    frames_note_free(&before, old->size);
    placement place = placement_of(resized);
    zero_growth(resized, old->size, size);
    write_record(&place, resized, size, stack);
  } else {
    *old->record = before;
  }
  os_restore_signals(blocked);
  return resized ? resized : no_memory();
}

static bool suits(const placement *place, size_t size) {
  return size <= place->room && heap_size_suits(size, place->room);
}

static NOINLINE void *resize_slowly(void *block, size_t size, stack_id stack) {
  placement old = placement_of(block);
  bool recorded = is_recorded(&old, block);
  if (recorded && suits(&old, size)) {
    zero_growth(block, old.size, size);
    rewrite_record(&old, block, size, stack);
    return block;
  }
  if (recorded && old.big) return resize_big(&old, block, size, stack);

  size_t kept = min_size(size, recorded ? old.size : track_usable_size(block));
  int saved_errno = errno;
  void *moved = alloc_for(size, stack);
  if (unlikely(!moved)) {
    // Shrinking never fails.
    if (!recorded || size > old.room) return NULL;
    errno = saved_errno;
    rewrite_record(&old, block, size, stack);
    return block;
  }
  memcpy(moved, block, kept);
  track_free(block);
  return moved;
}

NOINLINE void *track_resize(void *block, size_t size) {
  os_frame caller = OS_CALLER();
  stack_id stack = stacks_current(&caller);
  size_class cls = page_map_class(block);
  if (unlikely(!cls)) return wipe_stack(resize_slowly(block, size, stack));
  // The common case: a small block outgrows its slot.
  placement old = small_placement(block, cls);
  if (size <= old.room || unlikely(!is_recorded(&old, block)))
    return wipe_stack(resize_slowly(block, size, stack));
  void *moved = alloc_for(size, stack);
  if (unlikely(!moved)) return NULL;
  memcpy(moved, block, old.size);
  free_small(block, cls, old.record);
  return moved;
}
