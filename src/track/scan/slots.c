#include "track/scan/slots.h"

#include "os/signals.h"

typedef struct {
  tenant_surveyor calls;
  census *blocks;
  scratch *memory;
  SCRATCH_ARRAY(block_row) rows;
} joining;

static void add_root(tenant_surveyor *calls, const char *start, size_t size) {
  joining *self = (joining *)calls;
  address_ranges *roots = &self->blocks->engine_roots;
  if (roots->count && roots->items[roots->count - 1].end == (uintptr_t)start) {
    roots->items[roots->count - 1].end += size;
  } else if (size) {
    (void)SCRATCH_APPEND(self->memory, roots,
                         (address_range){(uintptr_t)start, (uintptr_t)start + size, NULL});
  }
}

static void add_row(joining *self, block_row row, bool kept) {
  row.end = row_block(&row, row.slots);
  row.reciprocal = row.slots > 1 ? (uint32_t)(UINT32_MAX / row.slot_bytes + 1) : 0;
  row.states = scratch_take(self->memory, row.slots);
  size_t live = 0;
  for (uint32_t slot = 0; row.states && slot < row.slots; slot++) {
    if (!record_is_live(row_record(&row, slot), (const void *)row_block(&row, slot))) continue;
    row.states[slot] = kept ? BLOCK_REACHABLE : BLOCK_UNREACHED;
    live++;
  }
  if (live && SCRATCH_APPEND(self->memory, &self->rows, row)) self->blocks->block_count += live;
}

static void add_slots(tenant_surveyor *calls, const tenant_slots *slots) {
  // A row's reciprocal is exact only so far.
  size_t most = max_size(UINT32_MAX / slots->stride / slots->stride, 1);
  for (size_t done = 0; done < slots->count; done += most) {
    add_row((joining *)calls,
            (block_row){.start = (uintptr_t)slots->first + done * slots->stride,
                        .slot_bytes = slots->stride,
                        .slots = (uint32_t)min_size(most, slots->count - done),
                        .pooled = (const slot_record *)slots->notes + done,
                        .pooled_size = slots->size},
            slots->kept);
  }
}

static void ask_tenant(void *context) {
  load_relaxed(&heap_current_tenant)->survey(context);
}

void slots_ask_tenant(tenant_surveyor *surveyor) {
  os_attempt(ask_tenant, surveyor);
}

bool slots_join_census(census *blocks, scratch *memory) {
  if (!load_relaxed(&heap_current_tenant)) return true;
  joining self = {.calls = {.slots = add_slots, .root = add_root}, .blocks = blocks, .memory = memory};
  slots_ask_tenant(&self.calls);
  address_ranges order = {0};
  for (size_t index = 0; index < blocks->row_count + self.rows.count; index++) {
    const block_row *row =
        index < self.rows.count ? &self.rows.items[index] : &blocks->rows[index - self.rows.count];
    (void)SCRATCH_APPEND(memory, &order, (address_range){row->start, row->end, row});
  }
  ranges_sort(&order);
  block_row *rows = scratch_take(memory, order.count * sizeof *rows);
  uintptr_t *starts = scratch_take(memory, order.count * sizeof *starts);
  if (memory->exhausted) return false;
  for (size_t index = 0; index < order.count; index++) {
    rows[index] = *(const block_row *)order.items[index].owner;
    starts[index] = rows[index].start;
  }
  blocks->rows = rows;
  blocks->starts = starts;
  blocks->row_count = (uint32_t)order.count;
  return true;
}
