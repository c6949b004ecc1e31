#include "heap/page_heap.h"

#include "heap/page_state.h"
#include "heap/page_supply.h"

_Atomic bool page_heap_needs_upkeep;

static void raise_alarm(void) {
  pages.alarms = (page_alarms){.warm_above = SIZE_MAX};
  store_relaxed(&page_heap_needs_upkeep, true);
}

static void count_taken(size_t size) {
  pages.used += size;
  pages.largest_rise = max_size(pages.largest_rise, pages.used - pages.least_used);
  pages.largest_taken = max_size(pages.largest_taken, size);
  pages.least_warm = min_size(pages.least_warm, pages.warm.bytes);
  if (pages.warm.useful_bytes < pages.alarms.useful_warm_below) raise_alarm();
}

static void give_locked(run *freed) {
  pages.used -= freed->size;
  pages.least_used = min_size(pages.least_used, pages.used);
  freed->zero_tail = 0;
  pages_put(freed, RUN_WARM);
  if (pages.warm.bytes > max_size(pages.alarms.warm_above, TINY_HEAP_BYTES)) raise_alarm();
}

run *page_heap_take(size_t size, size_t alignment, run_use use, page_source source) {
  size_t needed = size + alignment - PAGE_BYTES;
  if (!pages_lock_with_records()) return NULL;
  run *from = free_runs_fit(&pages.warm, needed);
  if (source == TAKE_COLD) {
    from = page_supply_find_cold(needed);
  } else if (source == TAKE_RECYCLED) {
    if (from && from->size - from->zero_tail < needed) from = NULL;
  } else if (unlikely(!from) && source != TAKE_WARM) {
    if (pages.used + needed >= TINY_HEAP_BYTES) raise_alarm();
    from = page_supply_warm_now(needed, source == TAKE_FAULTED);
  }
  run *taken = NULL;
  if (from) {
    taken = pages_cut(from, (char *)round_up((uintptr_t)from->base, alignment), size, use);
    taken->in_doubt = taken->cached = taken->may_be_guarded = false;
    taken->unbacked = source == TAKE_COLD;
    count_taken(size);
    if (taken->unbacked) pages.unbacked += size;
  }
  os_lock_drop(&pages.lock);
  return taken;
}

static void count_as_backed(run *block) {
  if (block->unbacked) pages.unbacked -= block->size;
  block->unbacked = false;
}

void page_heap_give(run *freed) {
  os_lock_take(&pages.lock);
  count_as_backed(freed);
  give_locked(freed);
  os_lock_drop(&pages.lock);
}

static void shrink(run *block, size_t size) {
  run *rest = run_store_take(&pages.records);
  pages_place(rest, block->base + size, block->size - size, RUN_CLAIMED);
  pages_place(block, block->base, size, RUN_BLOCK);
  give_locked(rest);
}

static void extend_into(run *block, run *next, size_t size) {
  if (!size) return;
  run_store_put(&pages.records, pages_cut(next, next->base, size, RUN_CLAIMED));
  pages_place(block, block->base, block->size + size, RUN_BLOCK);
  count_taken(size);
}

static bool grow(run *block, size_t size) {
  size_t wanted = size - block->size;
  run *warm = pages_starting_at(run_end(block), RUN_WARM);
  size_t from_warm = warm ? min_size(warm->size, wanted) : 0;
  run *cold = pages.fixed ? NULL : pages_starting_at(run_end(block) + from_warm, RUN_COLD);
  if (from_warm + (cold ? cold->size : 0) < wanted) return false;
  extend_into(block, warm, from_warm);
  extend_into(block, cold, wanted - from_warm);
  pages.warmed += wanted - from_warm;
  return true;
}

bool page_heap_resize(run *block, size_t size) {
  if (!pages_lock_with_records()) return false;
  count_as_backed(block);
  if (size < block->size) shrink(block, size);
  bool resized = size == block->size || grow(block, size);
  os_lock_drop(&pages.lock);
  return resized;
}

run *page_heap_take_record(void) {
  if (!pages_lock_with_records()) return NULL;
  run *record = run_store_take(&pages.records);
  record->use = RUN_MAPPING;
  record->in_doubt = false;
  record->unbacked = true;
  os_lock_drop(&pages.lock);
  return record;
}

void page_heap_give_record(run *record) {
  os_lock_take(&pages.lock);
  run_store_put(&pages.records, record);
  os_lock_drop(&pages.lock);
}

page_survey page_heap_survey(bool restart) {
  os_lock_take(&pages.lock);
  const run *largest = free_runs_largest(&pages.warm);
  page_survey survey = {
      .mapped = pages.mapped,
      .used = pages.used,
      .unbacked = pages.unbacked,
      .warm = pages.warm.bytes,
      .useful_warm = pages.warm.useful_bytes,
      .largest_warm = largest ? largest->size : 0,
      .largest_rise = pages.largest_rise,
      .largest_taken = pages.largest_taken,
      .least_warm = min_size(pages.least_warm, pages.warm.bytes),
      .warmed = pages.warmed,
  };
  if (restart) {
    pages.least_used = pages.used;
    pages.least_warm = pages.warm.bytes;
    pages.largest_rise = pages.largest_taken = pages.warmed = 0;
  }
  os_lock_drop(&pages.lock);
  return survey;
}

bool page_heap_set_alarms(page_alarms alarms) {
  os_lock_take(&pages.lock);
  pages.alarms = alarms;
  bool quiet = pages.warm.useful_bytes >= alarms.useful_warm_below && pages.warm.bytes <= alarms.warm_above;
  os_lock_drop(&pages.lock);
  return quiet;
}

void page_heap_visit_locks(os_lock_action *action) {
  action(&pages.lock);
}
