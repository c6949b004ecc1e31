#include "heap/page_state.h"

#include "heap/page_map.h"
#include "os/os.h"

page_state pages;

// A cut leaves up to two remainders, and unmapping two margins.
enum { RECORDS_PER_OPERATION = 4 };

bool pages_add_records(size_t count) {
  size_t size = round_up((count + 1) * sizeof(run), RECORD_SLAB_BYTES);
  run *slab = pages.fixed ? NULL : os_map_sparse(size);
  if (!slab) return false;
  if (count) os_populate(slab, size);
  os_lock_take(&pages.lock);
  run_store_add_slab(&pages.records, slab, size);
  os_lock_drop(&pages.lock);
  return true;
}

bool pages_lock_with_records(void) {
  os_lock_take(&pages.lock);
  while (unlikely(pages.records.spare_count < RECORDS_PER_OPERATION)) {
    os_lock_drop(&pages.lock);
    if (!pages_add_records(0)) return false;
    os_lock_take(&pages.lock);
  }
  return true;
}

void pages_place(run *record, char *base, size_t size, run_use use) {
  record->base = base;
  record->size = size;
  record->use = (uint8_t)use;
  page_map_set_run(base, record);
  page_map_set_run(base + size - PAGE_BYTES, record);
}

run *pages_starting_at(const char *edge, run_use use) {
  run *found = page_map_run(edge);
  return found && found->use == use && found->base == edge ? found : NULL;
}

run *pages_ending_at(const char *edge, run_use use) {
  run *found = page_map_run(edge - PAGE_BYTES);
  return found && found->use == use && run_end(found) == edge ? found : NULL;
}

static free_runs *set_of(run_use use) {
  return use == RUN_WARM ? &pages.warm : &pages.cold;
}

static run *new_part(char *base, char *end, const char *zero_from, run_use use) {
  run *part = run_store_take(&pages.records);
  pages_place(part, base, (size_t)(end - base), use);
  part->zero_tail = min_size(part->size, excess((uintptr_t)end, (uintptr_t)zero_from));
  return part;
}

run *pages_cut(run *from, char *base, size_t size, run_use use) {
  run_use kind = from->use;
  char *start = from->base;
  char *end = run_end(from);
  const char *zero_from = end - from->zero_tail;
  free_runs_remove(set_of(kind), from);
  run_store_put(&pages.records, from);
  if (base + size < end) free_runs_add(set_of(kind), new_part(base + size, end, zero_from, kind));
  if (start < base) free_runs_add(set_of(kind), new_part(start, base, zero_from, kind));
  return new_part(base, base + size, zero_from, use);
}

run *pages_claim_units(run *from, size_t unit, bool all) {
  uintptr_t start = round_up((uintptr_t)from->base, unit);
  uintptr_t end = round_down((uintptr_t)run_end(from), unit);
  if (start >= end) return NULL;
  if (!all) start = end - unit;
  return pages_cut(from, (char *)start, end - start, RUN_CLAIMED);
}

static void absorb(run *merged, run *neighbour) {
  const run *left = neighbour->base < merged->base ? neighbour : merged;
  const run *right = left == merged ? neighbour : merged;
  merged->zero_tail = right->zero_tail + (right->zero_tail == right->size ? left->zero_tail : 0);
  merged->base = left->base;
  merged->size += neighbour->size;
  free_runs_remove(set_of(neighbour->use), neighbour);
  run_store_put(&pages.records, neighbour);
}

run *pages_put(run *freed, run_use use) {
  run *left = pages_ending_at(freed->base, use);
  run *right = pages_starting_at(run_end(freed), use);
  if (left) absorb(freed, left);
  if (right) absorb(freed, right);
  pages_place(freed, freed->base, freed->size, use);
  free_runs_add(set_of(use), freed);
  return freed;
}
