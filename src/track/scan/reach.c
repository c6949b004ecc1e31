#include "track/scan/reach.h"

#include "os/address_space.h"
#include "os/os.h"
#include "os/signals.h"

// A range this long is worth asking the system which of its pages were ever written.
#define SPARSE_BYTES_MIN (64 * KIB)

typedef uintptr_t __attribute__((may_alias)) any_word;

// Spreads from block to block, turning those in the state `from` to the state `to`.
typedef struct {
  const census *blocks;
  block_state from, to;
  const uint8_t *own_head;  // while heads are chosen: the state of the one that the flood started from
  block_place *waiting;     // blocks whose words are still to be read
  size_t waiting_count;
  uint32_t last_row;
  os_file page_table;
  uintptr_t at, end;  // of a range that may turn out to be protected
  held_visitor *visit;
  void *context;
  block_place head;
} flood;

ALWAYS_INLINE void follow(flood *self, uintptr_t pointer) {
  const block_row *row = &self->blocks->rows[self->last_row];
  if (pointer - row->start >= row->end - row->start) {
    uint32_t near = census_row_near(self->blocks, pointer);
    row = &self->blocks->rows[near];
    if (pointer >= row->end) return;
    self->last_row = near;
  }
  uint32_t slot = (uint32_t)((uint64_t)(pointer - row->start) * row->reciprocal >> 32);
  uint8_t *state = &row->states[slot];
  bool is_other_head = *state == BLOCK_HEAD && self->own_head && state != self->own_head;
  if (*state != self->from && !is_other_head) return;
  size_t offset = pointer - row_block(row, slot);
  if (offset && offset >= row_size(row, slot)) return;
  *state = (uint8_t)self->to;
  if (is_other_head) return;
  __builtin_prefetch(row_record(row, slot));
  self->waiting[self->waiting_count++] = (block_place){self->last_row, slot};
}

static void read_words(flood *self, uintptr_t start, uintptr_t end) {
  uintptr_t lowest = self->blocks->starts[0];
  uintptr_t extent = self->blocks->rows[self->blocks->row_count - 1].end - lowest;
  const any_word *word = (const any_word *)round_up(start, sizeof *word);
  for (; (uintptr_t)(word + 1) <= end; word++) {
    uintptr_t value = *word;
    if (value - lowest < extent) follow(self, value);
  }
}

static void read_pages(void *context) {
  flood *self = context;
  while (self->at < self->end) {
    uintptr_t start = self->at;
    self->at = min_size(round_down(start, PAGE_BYTES) + PAGE_BYTES, self->end);
    atomic_signal_fence(memory_order_seq_cst);
    read_words(self, start, self->at);
  }
}

// A block may hold a guard page, as a fiber's stack does.
static void read_what_can_be_read(uintptr_t start, uintptr_t end, void *context) {
  flood *self = context;
  self->at = start;
  self->end = end;
  while (!os_attempt(read_pages, self)) continue;
}

static void read_range(flood *self, uintptr_t start, uintptr_t end) {
  if (end - start >= SPARSE_BYTES_MIN) {
    os_each_written_range(self->page_table, start, end, read_what_can_be_read, self);
  } else {
    read_what_can_be_read(start, end, self);
  }
}

static void read_block(flood *self, block_place place) {
  const block_row *row = &self->blocks->rows[place.row];
  uintptr_t start = row_block(row, place.slot);
  size_t size = row_size(row, place.slot);
  if (likely(size < PAGE_BYTES)) {
    read_words(self, start, start + size);
  } else {
    read_range(self, start, start + size);
  }
}

static void drain(flood *self) {
  while (self->waiting_count) {
    block_place place = self->waiting[--self->waiting_count];
    if (self->to == BLOCK_BLAMED) self->visit(self->head, place, self->context);
    read_block(self, place);
  }
}

static uint8_t *state_at(const flood *self, block_place place) {
  return &self->blocks->rows[place.row].states[place.slot];
}

static void mark_reachable(flood *self, const address_ranges *roots) {
  self->from = BLOCK_UNREACHED;
  self->to = BLOCK_REACHABLE;
  for (size_t index = 0; index < roots->count; index++) {
    read_range(self, roots->items[index].start, roots->items[index].end);
    drain(self);
  }
  // Loading the unwinder made some of the loader's tables, which go on to hold the program's blocks.
  CENSUS_EACH(self->blocks, BLOCK_UNREACHED, place) {
    if (record_stack(row_record(&self->blocks->rows[place.row], place.slot)) != STACK_OURS) continue;
    *state_at(self, place) = BLOCK_REACHABLE;
    read_block(self, place);
    drain(self);
  }
}

// Each block that is still unreached becomes a head, and deposes the earlier heads that it leads to.
static void choose_heads(flood *self) {
  self->to = BLOCK_HELD;
  CENSUS_EACH(self->blocks, BLOCK_UNREACHED, place) {
    *state_at(self, place) = BLOCK_HEAD;
    self->own_head = state_at(self, place);
    read_block(self, place);
    drain(self);
  }
  self->own_head = NULL;
}

static void blame_heads(flood *self) {
  self->from = BLOCK_HELD;
  self->to = BLOCK_BLAMED;
  CENSUS_EACH(self->blocks, BLOCK_HEAD, place) {
    self->head = place;
    read_block(self, place);
    drain(self);
  }
}

bool reach_judge(const census *blocks, const address_ranges *roots, scratch *memory, held_visitor *visit,
                 void *context) {
  if (!blocks->block_count) return true;
  flood self = {.blocks = blocks, .visit = visit, .context = context};
  self.waiting = scratch_take(memory, blocks->block_count * sizeof *self.waiting);
  if (!self.waiting) return false;
  self.page_table = os_open_page_table();
  mark_reachable(&self, roots);
  choose_heads(&self);
  blame_heads(&self);
  os_close(self.page_table);
  return true;
}
