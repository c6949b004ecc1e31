#include "track/scan/census.h"

#include "os/signals.h"
#include "track/scan/slots.h"

typedef struct {
  census *blocks;
  scratch *memory;
  const run *run;  // whose row is being read
  block_row *row;
} counting;

static void note_run(uintptr_t start, size_t size, const run *blocks, void *context) {
  counting *self = context;
  (void)SCRATCH_APPEND(self->memory, &self->blocks->own, (address_range){start, start + size, blocks});
}

static block_row row_of(const run *blocks) {
  block_row row = {.start = (uintptr_t)blocks->base, .end = (uintptr_t)run_end(blocks)};
  if (blocks->use == RUN_SPAN) {
    row.slot_bytes = class_bytes(page_map_class(blocks->base));
    row.reciprocal = UINT32_MAX / (uint32_t)row.slot_bytes + 1;
    row.slots = blocks->blocks;
    row.end = row_block(&row, row.slots);
  } else {
    row.slot_bytes = blocks->size;
    row.slots = 1;
    row.big = big_record_of(blocks);
  }
  return row;
}

static void find_live_blocks(void *context) {
  counting *self = context;
  const block_row *row = self->row;
  uint32_t stack_count = stacks_count();
  for (uint32_t slot = 0; slot < row->slots; slot++) {
    if (!row->big && !heap_block_is_taken(self->run, slot)) continue;
    const block_record *record = row_record(row, slot);
    if (record_is_live(record, (const void *)row_block(row, slot)) && record_stack(record) < stack_count &&
        row_size(row, slot) < row->slot_bytes) {
      row->states[slot] = BLOCK_UNREACHED;
      self->blocks->block_count++;
    }
  }
}

bool census_take(census *blocks, scratch *memory) {
  *blocks = (census){0};
  counting self = {.blocks = blocks, .memory = memory};
  heap_walk(note_run, &self);
  ranges_sort(&blocks->own);
  blocks->rows = scratch_take(memory, blocks->own.count * sizeof *blocks->rows);
  blocks->starts = scratch_take(memory, blocks->own.count * sizeof *blocks->starts);
  for (size_t index = 0; index < blocks->own.count && !memory->exhausted; index++) {
    self.run = blocks->own.items[index].owner;
    if (!self.run) continue;
    self.row = &blocks->rows[blocks->row_count];
    *self.row = row_of(self.run);
    self.row->states = scratch_take(memory, self.row->slots);
    size_t count_before = blocks->block_count;
    // The program may have protected a page.
    if (self.row->states) os_attempt(find_live_blocks, &self);
    if (blocks->block_count > count_before) blocks->starts[blocks->row_count++] = self.row->start;
  }
  return !memory->exhausted && slots_join_census(blocks, memory);
}
