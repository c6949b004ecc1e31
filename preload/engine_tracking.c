#include "engine_tracking.h"

#include <string.h>

#include "tagged.h"
#include "track/check/errors.h"
#include "track/frames/frames.h"
#include "track/labels.h"
#include "track/origin.h"
#include "track/scan/census.h"
#include "track/tracker.h"

_Static_assert(sizeof(slot_record) == sizeof(watch_note), "a note is a record");

static unsigned kind_named(const char *name) {
  static const char names[][sizeof "arena"] = {[CAPTURE_TAG_SUBSYSTEM] = "tag",
                                               [CAPTURE_TAG_POOL] = "pool",
                                               [CAPTURE_TAG_ARENA] = "arena",
                                               [CAPTURE_TAG_FRAME] = "frame",
                                               [CAPTURE_TAG_RING] = "ring"};
  unsigned kind = sizeof names / sizeof *names - 1;
  while (kind && strcmp(names[kind], name) != 0) kind--;
  return kind;
}

static uint32_t add_label(const char *kind, const char *name, ph_tag *tag) {
  allocators_lock();
  uint32_t number = labels_add(kind_named(kind), name, tag);
  allocators_unlock();
  return number;
}

static void note_gone(uint32_t number, const ph_stats *last) {
  label *named = labels_at(number);
  if (!named) return;
  named->former.kind = named->kind;
  labels_sum(&named->former, &(ph_stats){.unit = last->unit, .peak = last->peak, .failures = last->failures});
}

// The library's own frames are left off when the stack is written to a capture.
NOINLINE static stack_id stack_here(void) {
  os_frame caller = OS_CALLER();
  return stacks_current(&caller);
}

static uint64_t origin_under(uint32_t number, stack_id stack) {
  uint32_t outer = origin_swap_tag(number);
  uint64_t origin = origin_now(stack);
  origin_swap_tag(outer);
  return origin;
}

static void note_born(watch_note *note, uint32_t number, const void *block, size_t counted_size) {
  slot_record *slot = (slot_record *)note;
  slot->allocated = stack_here();
  slot->freed = STACK_UNKNOWN;
  record_write(&slot->record, block, 0, slot->allocated, origin_under(number, slot->allocated));
  if (counted_size) frames_note_slot(counted_size, slot->allocated);
}

static void note_died(watch_note *note, size_t counted_size) {
  slot_record *slot = (slot_record *)note;
  if (counted_size) frames_note_free(&slot->record, counted_size);
  record_erase(&slot->record);
  if (checking) slot->freed = stack_here();
}

// Gives 0 for misuse that a capture has no kind for.
static uint8_t error_kind(ph_status status) {
  static const uint8_t kinds[] = {[PH_WRONG_POOL] = CAPTURE_WRONG_POOL,
                                  [PH_FOREIGN] = CAPTURE_WILD_FREE,
                                  [PH_INTERIOR] = CAPTURE_INTERIOR_FREE,
                                  [PH_DOUBLE_FREE] = CAPTURE_DOUBLE_FREE,
                                  [PH_OVERRUN] = CAPTURE_OVERRUN,
                                  [PH_UNDERRUN] = CAPTURE_UNDERRUN,
                                  [PH_USE_AFTER_FREE] = CAPTURE_USE_AFTER_FREE};
  return status < sizeof kinds ? kinds[status] : 0;
}

static void note_misuse(uint32_t number, const watched_misuse *found) {
  if (!checking || !error_kind(found->status)) return;
  const slot_record *slot = (const slot_record *)found->note;
  bool is_damage =
      found->status == PH_OVERRUN || found->status == PH_UNDERRUN || found->status == PH_USE_AFTER_FREE;
  misuse error = {.kind = error_kind(found->status),
                  .noticed = found->status == PH_USE_AFTER_FREE ? CAPTURE_AT_SWEEP : CAPTURE_AT_FREE,
                  .found_count = is_damage,
                  .found = {is_damage ? *(const uint8_t *)found->address : 0},
                  .address = found->address,
                  .block = found->block,
                  .size = found->size,
                  .origin = slot && slot->allocated ? slot->record.origin : origin_under(number, STACK_OURS),
                  .stack = stack_here(),
                  .allocated = slot ? slot->allocated : STACK_UNKNOWN,
                  .freed = slot ? slot->freed : STACK_UNKNOWN};
  errors_report(&error);
}

static void *alloc_tagged(ph_tag *tag, size_t size, size_t align) {
  return tagged_alloc(tag, size, align > MIN_ALIGNMENT ? align : 0, false);
}

// Waits for the next tick, so that every earlier block has an earlier time.
static uint64_t fresh_tick(void) {
  uint64_t last = ticks_now();
  while (ticks_now() == last) continue;
  return last + 1;
}

typedef struct {
  const void *block;
  size_t size;
  uint32_t label;
} recent_block;

typedef struct {
  uint64_t since;
  scratch memory;
  SCRATCH_ARRAY(recent_block) blocks;
} search;

static void find_recent(void *context) {
  search *self = context;
  census all;
  if (!census_take(&all, &self->memory)) return;
  for (const block_row *row = all.rows; row < all.rows + all.row_count; row++) {
    for (uint32_t slot = 0; slot < row->slots && !row->pooled; slot++) {
      const block_record *record = row_record(row, slot);
      if (row->states[slot] == BLOCK_NONE || record_time(record) < self->since ||
          record_stack(record) == STACK_OURS)
        continue;
      recent_block found = {(const void *)row_contents(row, slot), row_size(row, slot), record_tag(record)};
      (void)SCRATCH_APPEND(&self->memory, &self->blocks, found);
    }
  }
}

static void visit_since(uint64_t moment, ph_block_visitor *visit, void *context) {
  search recent = {.since = moment};
  tracker_inspect(find_recent, &recent);
  for (size_t index = 0; index < recent.blocks.count; index++) {
    recent_block found = recent.blocks.items[index];
    visit(labels_at(found.label) ? labels_at(found.label)->name : "heap", found.block, found.size, context);
  }
  scratch_release(&recent.memory);
}

// Filled in here, since a constant table would be relocated in every process that starts.
const engine_tracker *engine_tracking(void) {
  static engine_tracker calls;
  calls.label = add_label;
  calls.born = note_born;
  calls.died = note_died;
  calls.misuse = note_misuse;
  calls.gone = note_gone;
  calls.tag_alloc = alloc_tagged;
  calls.tag_free = tagged_try_free;
  calls.now = fresh_tick;
  calls.visit_since = visit_since;
  return &calls;
}
