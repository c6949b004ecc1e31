#include "track/check/check.h"

#include <errno.h>

#include "heap/big_block.h"
#include "heap/tool.h"
#include "os/message.h"
#include "track/check/damage.h"
#include "track/check/guards.h"
#include "track/check/locate.h"
#include "track/check/retire.h"
#include "track/check/sample.h"
#include "track/check/strays.h"
#include "track/check/sweep.h"
#include "track/check/wipe.h"
#include "track/wipe_stack.h"

// When this runs out, the thread sweeps a little and offers a block to the sample.
static _Thread_local int32_t allocations_to_turn;

bool check_start(const option_values *options) {
  if (errors_start(options) && retire_start(options->quarantine) && sample_start(options)) return true;
  complain("there is no memory for checking; going on with leak tracking alone");
  return false;
}

// --- Allocating

typedef struct {
  size_t size;
  size_t room;  // at least the size: more leaves a growing block room to grow
  size_t alignment;
  int byte;  // to fill it with
  stack_id stack;
} order;

// Makes the block live, once its bytes and sentinels are written.
ALWAYS_INLINE void publish(const checked *it, stack_id stack, uint64_t origin) {
  size_t small_size = it->big ? 0 : it->size;
  if (it->big) it->big->tracked.size = it->size;
  record_write(it->record, it->slot, small_size, stack, origin);
  size_t small_front = it->big ? FRONT_BYTES : (size_t)(it->block - it->slot);
  // Pairs with the acquire in small_view or big_view.
  atomic_store_explicit(it->head, live_head(it->slot, small_size, small_front, stack), memory_order_release);
  frames_note_allocation(it->block, it->size, stack);
}

// The note has its front, room and guard.
static void *open_big(const run *big, const order *wanted) {
  big_note *note = note_of(big);
  store_relaxed(&note->head, 0);
  note->tracked.size = wanted->size;
  note->owner = big->base;
  checked it;
  big_view(big, &it);
  // What an earlier block left could make a lost one look reachable. Fresh pages stay untouched.
  size_t bytes = excess(big->size - big->zero_tail, note->front);
  if (wanted->byte) bytes = max_size(bytes, it.size <= FILLED_BYTES_MAX ? it.size : PAGE_BYTES / 2);
  wipe(it.block, wanted->byte, min_size(bytes, it.room));
  sentinels_write(&it);
  publish(&it, wanted->stack, origin_now(wanted->stack));
  return it.block;
}

static void *alloc_guarded(const order *wanted, bool in_turn) {
  // A block against a guard page is copied at every step that it grows by.
  if (wanted->room > max_size(wanted->size, FILLED_BYTES_MAX)) return NULL;
  guard_side side = sample_choose(wanted->size, wanted->stack, in_turn);
  if (side == UNGUARDED) return NULL;
  const run *mapping = guards_map(wanted->size, wanted->alignment, side);
  if (mapping) return open_big(mapping, wanted);
  sample_return();
  return NULL;
}

ALWAYS_INLINE void *open_small(char *slot, size_t slot_bytes, size_t front, size_t size, int byte,
                               stack_id stack) {
  uint64_t origin = origin_now(stack);
  block_record *record = small_record(slot, slot_bytes);
  checked it = {slot, slot + front, size, slot_bytes - front - sizeof *record, (block_head *)slot,
                0,    record,       NULL};
  fill_slot(it.block, byte, it.room);
  sentinels_write_quickly(&it);
  publish(&it, stack, origin);
  return it.block;
}

static void *alloc_plain(const order *wanted) {
  size_t front = wanted->alignment;
  size_t bytes;
  if (__builtin_add_overflow(wanted->room, front + CHECK_EXTRA_BYTES - FRONT_BYTES, &bytes)) return NULL;
  char *slot = heap_alloc_aligned(bytes, wanted->alignment);
  if (!slot) return NULL;
  size_class cls = page_map_class(slot);
  if (cls) return open_small(slot, class_bytes(cls), front, wanted->size, wanted->byte, wanted->stack);
  const run *big = heap_find_big_block(slot);
  // A signal handler that has interrupted the heap gets a block of glibc's.
  if (!big) return memset(slot, wanted->byte, wanted->size);
  big_note *note = note_of(big);
  note->front = front;
  note->room = big_block_usable(big) - front;
  note->guard = UNGUARDED;
  return open_big(big, wanted);
}

static void take_turn(void) {
  enum { TURNS_PER_SLICE = 16 };
  uint64_t turn = sample_take_turn();
  // Uneven gaps keep the sample out of step with the game's loops.
  allocations_to_turn = ALLOCATIONS_PER_TURN / 2 +
                        (int32_t)((turn * UINT64_C(0x9e3779b97f4a7c15) >> 32) % ALLOCATIONS_PER_TURN);
  if (turn % TURNS_PER_SLICE == 0) sweep_slice();
}

static NOINLINE void *fill_order(size_t size, size_t room, size_t alignment, int byte, stack_id stack) {
  order wanted = {size, room, alignment, byte, stack};
  bool in_turn = allocations_to_turn < 0;
  if (in_turn) take_turn();
  void *block =
      in_turn || sample_may_want(wanted.size, wanted.stack) ? alloc_guarded(&wanted, in_turn) : NULL;
  if (!block) block = alloc_plain(&wanted);
  if (unlikely(!block) && (retire_hurry() || wanted.room > wanted.size)) {
    wanted.room = wanted.size;
    block = alloc_plain(&wanted);
  }
  if (unlikely(!block)) errno = ENOMEM;
  return block;
}

static NOINLINE void *alloc_slowly(size_t size, size_t room, size_t alignment, int byte, stack_id stack) {
  return wipe_stack(fill_order(size, room, alignment, byte, stack));
}

ALWAYS_INLINE void *alloc_for(size_t size, size_t room, int byte, stack_id stack) {
  if (likely(--allocations_to_turn >= 0 && room <= TABLED_SIZE_MAX - CHECK_EXTRA_BYTES &&
             !sample_may_want(size, stack))) {
    size_class cls = classes.by_size[room + CHECK_EXTRA_BYTES];
    char *slot = thread_cache_pop(this_thread.cache, cls);
    __builtin_prefetch(*this_thread.cache->top[cls], 1);
    if (likely(slot)) return open_small(slot, class_bytes(cls), FRONT_BYTES, size, byte, stack);
  }
  return alloc_slowly(size, room, MIN_ALIGNMENT, byte, stack);
}

NOINLINE void *check_alloc(size_t size) {
  os_frame caller = OS_CALLER();
  return alloc_for(size, size, NEW_BYTE, stacks_current(&caller));
}

NOINLINE void *check_alloc_zeroed(size_t size) {
  os_frame caller = OS_CALLER();
  return alloc_for(size, size, 0, stacks_current(&caller));
}

void *check_alloc_aligned(size_t size, size_t alignment, const os_frame *caller) {
  allocations_to_turn--;
  return alloc_slowly(size, size, max_size(alignment, MIN_ALIGNMENT), NEW_BYTE, stacks_current(caller));
}

// --- Freeing

// True for a live small block of the usual alignment with no damage, which is nearly every block.
ALWAYS_INLINE bool is_plainly_sound(void *block, checked *it) {
  char *slot = (char *)block - FRONT_BYTES;
  size_class cls = page_map_class(slot);
  if (unlikely(!cls || (uintptr_t)block % MIN_ALIGNMENT)) return false;
  *it = small_view(slot, class_bytes(cls));
  return likely(state_of(it) == LIVE && it->block == block && it->size < it->room && sentinels_are_whole(it));
}

// Reports whatever is wrong, and gives whether it is a live block of ours.
static bool inspect(void *block, checked *it, unsigned noticed, stack_id stack) {
  if (locate_block(block, it) && state_of(it) == LIVE) {
    damage_report(it, noticed, stack);
    sentinels_write(it);
    return true;
  }
  // A signal handler that has interrupted the heap cannot look up a mapping.
  if (!this_thread.busy && !stray_is_foreign(block)) locate_report_bad_free(block, noticed, stack);
  return false;
}

static void retire(checked *it, stack_id stack) {
  if (it->big) {
    retire_big(it, stack);
  } else {
    retire_small(it, stack);
  }
}

// `given_size` is NULL unless the program stated one.
static NOINLINE void free_slowly(void *block, const size_t *given_size, unsigned noticed, stack_id stack) {
  checked it;
  if (!inspect(block, &it, noticed, stack)) {
    if (stray_is_foreign(block)) heap_free(block);
    return;
  }
  if (given_size && *given_size != it.size) {
    misuse found = misuse_of(&it, CAPTURE_WRONG_SIZE, block);
    found.noticed = (uint8_t)noticed;
    found.stack = stack;
    found.given_size = *given_size;
    errors_report(&found);
  }
  retire(&it, stack);
}

NOINLINE void check_free(void *block) {
  if (!block) return;
  __builtin_prefetch((char *)block - FRONT_BYTES, 1);
  __builtin_prefetch((char *)block - FRONT_BYTES + CACHE_LINE_BYTES, 1);
  os_frame caller = OS_CALLER();
  stack_id stack = stacks_current(&caller);
  checked it;
  if (is_plainly_sound(block, &it)) {
    retire_small(&it, stack);
  } else {
    free_slowly(block, NULL, CAPTURE_AT_FREE, stack);
    wipe_stack(NULL);
  }
}

NOINLINE void check_free_sized(void *block, size_t size) {
  os_frame caller = OS_CALLER();
  if (block) free_slowly(block, &size, CAPTURE_AT_FREE, stacks_current(&caller));
}

size_t check_usable_size(void *block) {
  checked it;
  if (is_plainly_sound(block, &it) || (locate_block(block, &it) && state_of(&it) == LIVE)) return it.size;
  return stray_is_foreign(block) ? heap_usable_size(block) : 0;
}

// --- Resizing

static void *resize_in_place(checked *it, size_t size, stack_id stack) {
  end_life(it);
  memset(it->block + it->size, NEW_BYTE, min_size(excess(size, it->size), FILLED_BYTES_MAX));
  it->size = size;
  sentinels_write(it);
  publish(it, stack, origin_now(stack));
  return it->block;
}

static NOINLINE void *resize_stray(void *block, size_t size, stack_id stack) {
  void *moved = alloc_slowly(size, size, MIN_ALIGNMENT, NEW_BYTE, stack);
  if (!moved) return NULL;
  stray_salvage(moved, block, size);
  if (stray_is_foreign(block)) heap_free(block);
  return moved;
}

static NOINLINE void *resize(void *block, size_t size, stack_id stack) {
  if (!size) {
    free_slowly(block, NULL, CAPTURE_AT_REALLOC, stack);
    return NULL;
  }
  checked old;
  if (!is_plainly_sound(block, &old) && !inspect(block, &old, CAPTURE_AT_REALLOC, stack))
    return resize_stray(block, size, stack);
  size_t usable = excess(old.room, SENTINEL_BYTES);
  if (guard_of(&old) == UNGUARDED && heap_size_suits(size, usable)) return resize_in_place(&old, size, stack);

  int saved_errno = errno;
  void *moved =
      alloc_for(size, size / 2 < old.size ? heap_grown_size(size, old.size) : size, NEW_BYTE, stack);
  if (unlikely(!moved)) {
    // Shrinking never fails.
    if (size > old.size) return NULL;
    errno = saved_errno;
    return resize_in_place(&old, size, stack);
  }
  memcpy(moved, block, min_size(size, old.size));
  retire(&old, stack);
  return moved;
}

NOINLINE void *check_resize(void *block, size_t size) {
  os_frame caller = OS_CALLER();
  bool small = size <= TABLED_SIZE_MAX && page_map_class(block);
  void *resized = resize(block, size, stacks_current(&caller));
  return small ? wipe_near_stack(resized) : wipe_stack(resized);
}
