#include "track/check/damage.h"

misuse misuse_of(const checked *it, unsigned kind, const void *address) {
  misuse found = {.kind = (uint8_t)kind,
                  .address = address,
                  .block = it->block,
                  .size = it->size,
                  .allocated = allocated_stack(it)};
  bool freed = record_is_freed(it);
  if (freed || record_is_live(it->record, it->slot)) found.origin = it->record->origin;
  if (freed) {
    found.freed = record_stack(it->record);
    found.freed_thread = (uint32_t)record_small_size(it->record);
  }
  return found;
}

static size_t rear_bytes(const checked *it) {
  return min_size(it->room - it->size, REAR_SENTINEL_BYTES_MAX);
}

static size_t front_bytes(const checked *it) {
  return guard_of(it) == GUARD_AT_START ? 0 : SENTINEL_BYTES;
}

void sentinels_write(const checked *it) {
  memset(it->block - front_bytes(it), SENTINEL_BYTE, front_bytes(it));
  memset(it->block + it->size, SENTINEL_BYTE, rear_bytes(it));
}

// Adds a misuse to `found` if the range holds anything but `byte`. Gives how many it added.
static size_t compare(const checked *it, const char *start, size_t size, uint8_t byte, unsigned kind,
                      misuse *found) {
  const char *end = start + size;
  while (start < end && (uint8_t)*start == byte) start++;
  if (start == end) return 0;
  if (end - start > FOUND_BYTES_MAX) end = start + FOUND_BYTES_MAX;
  while (end > start && (uint8_t)end[-1] == byte) end--;
  *found = misuse_of(it, kind, start);
  found->found_count = (uint8_t)(end - start);
  memcpy(found->found, start, found->found_count);
  return 1;
}

static bool rear_is_damaged(const checked *it, misuse *found) {
  return compare(it, it->block + it->size, rear_bytes(it), SENTINEL_BYTE, CAPTURE_OVERRUN, found);
}

static bool is_possible(const checked *it) {
  uint32_t state = state_of(it);
  return (state == LIVE || state == HELD || state == RELEASED) &&
         it->block + it->size + SENTINEL_BYTES <= (const char *)it->record;
}

// A short seal alone would now and then pass what the slot held before its first block.
static bool head_is_sound(const checked *it) {
  return is_possible(it) && (load_word(it->block - SENTINEL_BYTES) == WORD_OF(SENTINEL_BYTE) ||
                             record_is_live(it->record, it->slot) || record_is_freed(it));
}

// An overrun that leaves its slot has written over the record on its way.
static bool neighbour_overran(const char *slot, misuse *found) {
  const run *span = page_map_span(slot);
  size_t slot_bytes = class_bytes(page_map_class(slot));
  for (; slot > span->base; slot -= slot_bytes) {
    checked before = small_view((char *)slot - slot_bytes, slot_bytes);
    if (record_is_live(before.record, before.slot) || record_is_freed(&before)) break;
    if (head_is_sound(&before)) return state_of(&before) == LIVE && rear_is_damaged(&before, found);
  }
  return false;
}

bool damage_blame_neighbour(const char *slot, unsigned noticed, stack_id stack) {
  misuse found;
  if (!neighbour_overran(slot, &found)) return false;
  found.noticed = (uint8_t)noticed;
  found.stack = stack;
  errors_report(&found);
  return true;
}

size_t damage_find(const checked *it, misuse found[DAMAGE_MAX]) {
  bool held = state_of(it) == HELD;
  size_t count = compare(it, it->block - front_bytes(it), front_bytes(it), SENTINEL_BYTE,
                         held ? CAPTURE_USE_AFTER_FREE : CAPTURE_UNDERRUN, found);
  bool head_is_damaged = !it->big && load_word(it->slot) != it->head_seen;
  if (head_is_damaged && neighbour_overran(it->slot, found)) return 1;
  if (head_is_damaged && !count) {
    *found = misuse_of(it, held ? CAPTURE_USE_AFTER_FREE : CAPTURE_UNDERRUN, it->slot);
    count = 1;
  }
  if (!held) return count + rear_is_damaged(it, found + count);
  return count ? count : compare(it, it->block, filled_bytes(it), FREED_BYTE, CAPTURE_USE_AFTER_FREE, found);
}

void damage_report(const checked *it, unsigned noticed, stack_id stack) {
  misuse found[DAMAGE_MAX];
  size_t count = damage_find(it, found);
  for (size_t index = 0; index < count; index++) {
    found[index].noticed = (uint8_t)noticed;
    found[index].stack = stack;
    errors_record(&found[index]);
  }
  if (count) errors_stop_if_asked();
}

// Only the head says how widely a block is aligned, so the rear sentinel has to.
static bool view_by_record(char *slot, size_t slot_bytes, checked *it) {
  const block_record *record = small_record(slot, slot_bytes);
  size_t size = record_small_size(record);
  if (!record_is_live(record, slot) || record_stack(record) >= stacks_count()) return false;
  size_t front = FRONT_BYTES;
  for (size_t wider = front; wider + size + SENTINEL_BYTES + sizeof *record <= slot_bytes; wider *= 2) {
    if (load_word(slot + wider + size) != WORD_OF(SENTINEL_BYTE)) continue;
    front = wider;
    break;
  }
  *it = small_view_by(live_head(slot, size, front, record_stack(record)), slot, slot_bytes);
  return is_possible(it);
}

bool view_trusted(char *slot, size_t slot_bytes, checked *it) {
  *it = small_view(slot, slot_bytes);
  return head_is_sound(it) || view_by_record(slot, slot_bytes, it);
}
