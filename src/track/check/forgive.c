#include "track/check/forgive.h"

#include <errno.h>

#include "heap/big_block.h"
#include "heap/tool.h"
#include "os/message.h"
#include "track/check/quarantine.h"
#include "track/check/strays.h"
#include "track/check/wipe.h"
#include "track/fill.h"

// A live block's slot ends in the heap's padding, a mark, and four bytes for the next block to underrun.
// A block whose mark has been overwritten is never freed, which is safe. A big block's mark is with its run.
typedef uint32_t __attribute__((may_alias)) live_mark;
enum { TAIL_BYTES = 8 };

ALWAYS_INLINE uint32_t mark_for(const void *block) {
  return (uint32_t)(uintptr_t)block ^ UINT32_C(0x9e3779b9);
}

ALWAYS_INLINE live_mark *small_mark(const void *block, size_t slot_bytes) {
  return (live_mark *)((const char *)block + slot_bytes - TAIL_BYTES);
}

typedef struct {
  live_mark *mark;  // NULL unless the block is live
  size_t bytes;     // of its slot
} placement;

// The mark of a pointer into the middle of a block may lie outside the heap.
ALWAYS_INLINE placement small_placement(const void *block, size_class cls) {
  live_mark *mark = small_mark(block, class_bytes(cls));
  bool live =
      page_map_class(mark) == cls && (uintptr_t)block % MIN_ALIGNMENT == 0 && *mark == mark_for(block);
  return (placement){live ? mark : NULL, class_bytes(cls)};
}

static placement placement_of(const void *block) {
  size_class cls = page_map_class(block);
  if (cls) return small_placement(block, cls);
  const run *big = heap_find_big_block(block);
  live_mark *mark = big ? heap_big_block_note(big) : NULL;
  return mark && *mark == mark_for(block) ? (placement){mark, big_block_usable(big)} : (placement){0};
}

static size_t usable_of(placement place) {
  return excess(place.bytes, classes.padding + TAIL_BYTES);
}

static void release(const held_block *blocks, size_t count) {
  for (const held_block *held = blocks; held < blocks + count; held++) {
    if (unlikely(!heap_try_free(this_thread.cache, held->slot))) heap_free(held->slot);
  }
}

bool forgive_start(const option_values *options) {
  if (quarantines_start(options->quarantine, false, release)) return true;
  complain("there is no memory for the quarantine; going on with padding alone");
  return false;
}

static void *mark_live(void *block) {
  size_class cls = page_map_class(block);
  const run *big = cls ? NULL : heap_find_big_block(block);
  if (cls) *small_mark(block, class_bytes(cls)) = mark_for(block);
  if (big) *(live_mark *)heap_big_block_note(big) = mark_for(block);
  return block;
}

NOINLINE void *forgive_alloc_aligned(size_t size, size_t alignment) {
  size_t bytes = max_size(size, size + TAIL_BYTES);
  char *block = heap_alloc_aligned(bytes, alignment);
  if (unlikely(!block) && quarantines_empty()) block = heap_alloc_aligned(bytes, alignment);
  if (unlikely(!block)) {
    errno = ENOMEM;
    return NULL;
  }
  size_class cls = page_map_class(block);
  const run *big = cls ? NULL : heap_find_big_block(block);
  // A signal handler that has interrupted the heap gets a block of glibc's.
  wipe(block, 0, cls ? class_bytes(cls) : big ? big->size - big->zero_tail : size);
  return mark_live(block);
}

void *forgive_alloc(size_t size) {
  if (unlikely(size > TABLED_SIZE_MAX - TAIL_BYTES)) return forgive_alloc_aligned(size, MIN_ALIGNMENT);
  size_class cls = classes.by_size[size + TAIL_BYTES];
  char *block = thread_cache_pop(this_thread.cache, cls);
  if (unlikely(!block)) return forgive_alloc_aligned(size, MIN_ALIGNMENT);
  size_t slot_bytes = class_bytes(cls);
  fill_slot(block, 0, slot_bytes);
  *small_mark(block, slot_bytes) = mark_for(block);
  return block;
}

static NOINLINE void free_slowly(void *block) {
  if (!block) return;
  placement place = placement_of(block);
  if (!place.mark) {
    if (stray_is_foreign(block)) heap_free(block);
    return;
  }
  *place.mark = 0;
  if (quarantine_refuses(place.bytes)) {
    heap_free(block);
  } else {
    quarantine_add_now(&long_wait, &(held_block){block, place.bytes}, 1);
  }
}

void forgive_free(void *block) {
  size_class cls = page_map_class(block);
  placement place = likely(cls) ? small_placement(block, cls) : (placement){0};
  if (unlikely(!place.mark)) return free_slowly(block);
  *place.mark = 0;
  quarantine_add_small(block, place.bytes);
}

size_t forgive_usable_size(void *block) {
  placement place = placement_of(block);
  return !place.bytes && stray_is_foreign(block) ? heap_usable_size(block) : usable_of(place);
}

// The heap leaves a padded block where it is, unless it has no memory for its own records.
static void *shrink_big(void *block, placement old, size_t size) {
  *old.mark = 0;
  return mark_live(heap_resize(block, size + TAIL_BYTES));
}

// A block stays where it is when it shrinks, since old games keep the pointer that they had.
void *forgive_resize(void *block, size_t size) {
  placement old = placement_of(block);
  size_t usable = usable_of(old);
  if (old.mark && size <= usable)
    return old.bytes > SMALL_SIZE_MAX && size < usable / 2 ? shrink_big(block, old, size) : block;
  int saved_errno = errno;
  void *moved = forgive_alloc(size / 2 < usable ? heap_grown_size(size, usable) : size);
  if (unlikely(!moved) && !(moved = forgive_alloc(size))) return NULL;
  errno = saved_errno;
  if (old.mark) {
    // What the program wrote into the padding comes along.
    memcpy(moved, block, min_size(size, old.bytes - TAIL_BYTES));
  } else {
    stray_salvage(moved, block, size);
  }
  if (moved != block) forgive_free(block);
  return moved;
}
