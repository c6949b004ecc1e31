#include "track/check/retire.h"

#include "heap/tool.h"
#include "track/check/damage.h"
#include "track/check/guards.h"
#include "track/check/locate.h"
#include "track/check/sample.h"

// Apart, so that a flood of small frees does not cut short the watch for stale reads.
static quarantine closed_blocks;

static void release_big(checked *it) {
  if (guard_of(it) != UNGUARDED) sample_return();
  locate_bury(it);
  heap_free(it->slot);
}

// A slot that is not held any more is left alone: two threads freed it at once, or its head is damaged.
static NOINLINE void release_slowly(char *slot) {
  size_class cls = page_map_class(slot);
  const run *big = cls ? NULL : heap_find_big_block(slot);
  checked it;
  if (!(cls ? view_trusted(slot, class_bytes(cls), &it) : big && big_view(big, &it))) {
    if (!cls || damage_blame_neighbour(slot, CAPTURE_AT_SWEEP, STACK_UNKNOWN)) return;
    errors_report(&(misuse){
        .kind = CAPTURE_USE_AFTER_FREE, .noticed = CAPTURE_AT_SWEEP, .address = slot + FRONT_BYTES});
    return;
  }
  if (state_of(&it) != HELD) {
    misuse found = misuse_of(&it, CAPTURE_DOUBLE_FREE, it.block);
    found.noticed = CAPTURE_AT_SWEEP;
    errors_report(&found);
    return;
  }
  if (guard_of(&it) == UNGUARDED && !filling_is_whole(&it))
    damage_report(&it, CAPTURE_AT_SWEEP, STACK_UNKNOWN);
  change_state(&it, HELD, RELEASED);
  if (big) {
    release_big(&it);
  } else {
    heap_free(slot);
  }
}

static void release(const held_block *blocks, size_t count) {
  for (const held_block *held = blocks; held < blocks + count; held++) {
    size_class cls = page_map_class(held->slot);
    checked it = likely(cls) ? small_view(held->slot, class_bytes(cls)) : (checked){0};
    if (unlikely(!cls || state_of(&it) != HELD || it.block >= (char *)it.record || !filling_is_whole(&it))) {
      release_slowly(held->slot);
      continue;
    }
    change_state(&it, HELD, RELEASED);
    if (unlikely(!thread_cache_push(this_thread.cache, cls, it.slot))) heap_free(it.slot);
  }
}

bool retire_start(size_t quarantine_bytes) {
  return quarantines_start(quarantine_bytes, true, release) &&
         quarantine_start_long(&closed_blocks, 2 * os_page_size());
}

void retire_big(checked *it, stack_id stack) {
  end_life(it);
  record_free(it, stack, origins_own_number());
  if (quarantine_refuses(it->room)) {
    release_big(it);
  } else if (guard_of(it) != UNGUARDED) {
    size_t bytes = guards_close(it);
    change_state(it, RELEASED, HELD);
    quarantine_add_now(&closed_blocks, &(held_block){it->slot, bytes}, 1);
  } else {
    // Fiber libraries protect a page of each stack, and forget to undo it.
    size_t page = os_page_size();
    if ((uintptr_t)it->block % page == 0) os_protect(it->block, round_down(it->size, page), true);
    memset(it->block, FREED_BYTE, filled_bytes(it));
    change_state(it, RELEASED, HELD);
    quarantine_add_now(&long_wait, &(held_block){it->slot, it->room}, 1);
  }
}

bool retire_hurry(void) {
  bool any = quarantines_empty();
  return quarantine_empty(&closed_blocks) || any;
}
