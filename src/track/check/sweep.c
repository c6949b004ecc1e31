#include "track/check/sweep.h"

#include "heap/tool.h"
#include "os/os.h"
#include "os/signals.h"
#include "track/check/damage.h"

// How much a slice reads, which takes some ten microseconds.
enum { SLICE_BYTES = 32 * KIB, RUN_COST_BYTES = 256 };

typedef struct {
  unsigned noticed;
  bool paused;
  size_t bytes;  // read so far
  const run *blocks;
} sweeper;

// The block's holder may be changing it, but damage stays put.
static bool is_lasting(const checked *it, const misuse *found, size_t count) {
  enum { LOOKS = 3 };
  for (int look = 0; look < LOOKS; look++) {
    checked again = *it;
    misuse found_again[DAMAGE_MAX];
    atomic_thread_fence(memory_order_acquire);
    if (it->big ? load_relaxed(it->head) != it->head_seen || it->big->tracked.size != it->size
                : !view_trusted(it->slot, class_bytes(page_map_class(it->slot)), &again) ||
                      again.head_seen != it->head_seen) {
      return false;
    }
    if (damage_find(it, found_again) != count || found_again->address != found->address ||
        found_again->origin != found->origin)
      return false;
  }
  return true;
}

static bool is_whole(const sweeper *self, const checked *it) {
  uint32_t state = state_of(it);
  if (state == HELD) return guard_of(it) != UNGUARDED || filling_is_whole(it);
  // A program may protect the pages of a block that starts on one.
  if (state != LIVE || (!self->paused && (uintptr_t)it->block % PAGE_BYTES == 0)) return true;
  return guard_of(it) == UNGUARDED && sentinels_are_whole(it);
}

static void check_block(sweeper *self, const checked *it) {
  self->bytes += state_of(it) == HELD ? filled_bytes(it) : CACHE_LINE_BYTES;
  if (likely(is_whole(self, it))) return;
  misuse found[DAMAGE_MAX];
  size_t count = damage_find(it, found);
  if (!count || !is_lasting(it, found, count)) return;
  for (size_t index = 0; index < count; index++) {
    found[index].noticed = (uint8_t)self->noticed;
    errors_record(&found[index]);
  }
  // Without its record the scan would miss the block, and call lost whatever only it points to.
  if (self->paused && !it->big && state_of(it) == LIVE && !record_is_live(it->record, it->slot)) {
    record_write(it->record, it->slot, it->size, allocated_stack(it), 0);
  }
}

static void check_run(const run *blocks, bool is_span, void *context) {
  sweeper *self = context;
  checked it;
  if (!is_span) {
    if (big_view(blocks, &it)) check_block(self, &it);
    return;
  }
  size_t slot_bytes = class_bytes(page_map_class(blocks->base));
  for (size_t index = 0; index < blocks->blocks; index++) {
    char *slot = blocks->base + index * slot_bytes;
    if (heap_block_is_taken(blocks, index) && view_trusted(slot, slot_bytes, &it)) check_block(self, &it);
  }
}

static void check_chosen_run(void *context) {
  sweeper *self = context;
  check_run(self->blocks, self->blocks->use == RUN_SPAN, self);
}

// The program may have protected a page.
static void attempt_run(uintptr_t start, size_t size, const run *blocks, void *context) {
  (void)start;
  (void)size;
  sweeper *self = context;
  self->blocks = blocks;
  if (blocks) os_attempt(check_chosen_run, self);
}

void sweep_slice(void) {
  static heap_cursor cursor;  // under the heap's tool lock
  thread_cache *cache;
  if (!heap_tool_enter(&cache)) return;
  sweeper self = {.noticed = CAPTURE_AT_SWEEP};
  for (; self.bytes < SLICE_BYTES; self.bytes += RUN_COST_BYTES) heap_walk_one(&cursor, check_run, &self);
  heap_tool_leave(cache);
  errors_stop_if_asked();
}

static void walk_heap(void *context) {
  heap_walk(attempt_run, context);
}

void sweep_all(unsigned noticed) {
  os_attempt(walk_heap, &(sweeper){.noticed = noticed, .paused = true});
}
