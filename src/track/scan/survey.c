#include "track/scan/survey.h"

#include "os/signals.h"
#include "track/scan/reach.h"
#include "track/scan/roots.h"

typedef struct {
  const os_paused *paused;
  scratch *memory;
  census blocks;
  key_numbers site_ids, held_ids;
  survey result;
} surveyor;

// NULL if there is no memory.
static capture_site *site_of(surveyor *self, const block_record *record) {
  capture_site fresh = {.stack = record_stack(record), .tag = record_tag(record)};
  fresh.id = key_number(self->memory, &self->site_ids, fresh.stack << TAG_BITS | fresh.tag);
  if (fresh.id == self->result.sites.count + 1)
    (void)SCRATCH_APPEND(self->memory, &self->result.sites, fresh);
  return fresh.id && fresh.id <= self->result.sites.count ? &self->result.sites.items[fresh.id - 1] : NULL;
}

static uint64_t site_id_at(surveyor *self, block_place place) {
  const capture_site *site = site_of(self, row_record(&self->blocks.rows[place.row], place.slot));
  return site ? site->id : 0;
}

static void count_held(block_place head, block_place place, void *context) {
  surveyor *self = context;
  capture_held fresh = {.leak = site_id_at(self, head), .site = site_id_at(self, place)};
  uint32_t id = key_number(self->memory, &self->held_ids, fresh.leak << 32 | fresh.site);
  if (id > self->result.held.count) (void)SCRATCH_APPEND(self->memory, &self->result.held, fresh);
  if (self->memory->exhausted) return;
  self->result.held.items[id - 1].bytes += row_size(&self->blocks.rows[place.row], place.slot);
  self->result.held.items[id - 1].blocks++;
}

static void note_origin(capture_site *site, const block_record *record, bool is_first) {
  uint64_t time = record_time(record);
  if (!is_first && site->thread != record_thread(record)) site->many_threads = true;
  if (is_first || time < site->first_ns) {
    site->first_ns = time;
    site->thread = record_thread(record);
  }
  if (time > site->last_ns) site->last_ns = time;
}

// Counts the lost blocks, or the others. A site's times and thread describe its lost blocks if it has any,
// so those are counted first.
static void count_blocks(surveyor *self, bool lost) {
  uint32_t last_with_loss = lost ? 0 : self->site_ids.count;
  for (const block_row *row = self->blocks.rows; row < self->blocks.rows + self->blocks.row_count; row++) {
    for (uint32_t slot = 0; slot < row->slots; slot++) {
      block_state state = row->states[slot];
      if (state == BLOCK_NONE || (!self->result.trouble && state >= BLOCK_HEAD) != lost) continue;
      const block_record *record = row_record(row, slot);
      capture_site *site = record_stack(record) == STACK_OURS ? NULL : site_of(self, record);
      if (!site) continue;
      if (site->id > last_with_loss) note_origin(site, record, !site->live_blocks);
      site->live_bytes += row_size(row, slot);
      site->live_blocks++;
      if (!lost || state != BLOCK_HEAD) continue;
      site->direct_bytes += row_size(row, slot);
      site->direct_blocks++;
    }
  }
}

// Our own blocks count for nothing, and nor does a row that holds no other.
static void add_to_class(capture_size_class *sum, const block_row *row) {
  uint64_t blocks_before = sum->live_blocks;
  uint64_t slots = row->slots;
  for (uint32_t slot = 0; slot < row->slots; slot++) {
    if (row->states[slot] == BLOCK_NONE) continue;
    if (record_stack(row_record(row, slot)) == STACK_OURS) {
      slots--;
    } else {
      sum->live_blocks++;
      sum->live_bytes += row_size(row, slot);
    }
  }
  if (sum->live_blocks == blocks_before) return;
  sum->slot_bytes = row->big ? 0 : row->slot_bytes;
  sum->slots += slots;
  sum->reserved_bytes += slots * row->slot_bytes;
}

static capture_size_class *count_classes(const census *blocks, scratch *memory) {
  capture_size_class *sums = scratch_take(memory, CLASS_COUNT * sizeof *sums);
  for (const block_row *row = blocks->rows; sums && row < blocks->rows + blocks->row_count; row++) {
    if (!row->pooled) add_to_class(&sums[row->big ? NO_CLASS : class_of_bytes(row->slot_bytes)], row);
  }
  return sums;
}

#define NO_MEMORY "there was no memory for it"

static void scan(void *context) {
  surveyor *self = context;
  address_ranges roots = {0};
  if (self->paused->unlisted || !roots_find(&roots, &self->blocks, self->paused, self->memory)) {
    self->result.trouble = "the process could not read its own /proc";
  } else if (!reach_judge(&self->blocks, &roots, self->memory, count_held, self) || self->memory->exhausted) {
    self->result.trouble = NO_MEMORY;
  }
}

static void take(void *context) {
  surveyor *self = context;
  if (!census_take(&self->blocks, self->memory)) {
    self->result.trouble = NO_MEMORY;
  } else if (!os_attempt(scan, self)) {
    self->result.trouble = "a block could not be read";
  }
  if (self->result.trouble) {
    self->result = (survey){.trouble = self->result.trouble};
    self->site_ids = (key_numbers){0};
  }
  count_blocks(self, true);
  count_blocks(self, false);
  self->result.classes = count_classes(&self->blocks, self->memory);
}

survey survey_take(const os_paused *paused, scratch *memory) {
  surveyor self = {.paused = paused, .memory = memory};
  if (!os_attempt(take, &self)) return (survey){.trouble = "the heap is damaged"};
  return self.result;
}
