#include "track/scan/reach.h"

#include "os/address_space.h"
#include "os/loader.h"
#include "os/os.h"
#include "os/signals.h"
#include "os/system.h"
#include "track/scan/roots.h"

// A range this long is worth asking the system which of its pages were ever written.
#define SPARSE_BYTES_MIN (64 * KIB)

// A program that aligns a block itself may keep only a pointer this far in.
#define ALIGNING_BYTES_MAX (4 * MIB)

typedef uintptr_t __attribute__((may_alias)) any_word;
typedef uintptr_t __attribute__((may_alias, aligned(1))) unaligned_word;

// Spreads from block to block, turning those in any of the states `from` to the state `to`.
typedef struct {
  const census *blocks;
  unsigned from;  // a bit for each state
  block_state to;
  block_place *waiting;  // blocks whose words are still to be read
  size_t waiting_count;
  uint32_t last_row;
  size_t aligning_bytes;  // how far into a block a pointer with a lower half of 0 is believed
  os_file page_table;
  uintptr_t at, end;  // of a range that may turn out to be protected
  bool in_code;       // that range
  held_visitor *visit;
  void *context;
  block_place head;
} flood;

// `new T[0]` gives the address after the count of its elements.
static bool ends_empty_array(const block_row *row, uint32_t slot, size_t offset) {
  return offset == sizeof(size_t) && offset == row_size(row, slot) &&
         !*(const any_word *)row_contents(row, slot);
}

ALWAYS_INLINE void follow(flood *self, uintptr_t pointer) {
  const block_row *row = &self->blocks->rows[self->last_row];
  if (pointer - row->start >= row->end - row->start) {
    // The miss on the block overlaps those of the search.
    __builtin_prefetch((const void *)pointer);
    __builtin_prefetch((const char *)pointer + CACHE_LINE_BYTES);
    uint32_t near = census_row_near(self->blocks, pointer);
    row = &self->blocks->rows[near];
    if (pointer >= row->end) return;
    self->last_row = near;
  }
  uint32_t slot = (uint32_t)((uint64_t)(pointer - row->start) * row->reciprocal >> 32);
  uint8_t *state = &row->states[slot];
  if (!(self->from >> *state & 1)) return;
  size_t offset = pointer - row_contents(row, slot);
  if (offset && offset >= row_size(row, slot) && !ends_empty_array(row, slot, offset)) return;
  // An int of 0 stored over half of an old pointer can land in any block that spans a multiple of 4 GiB.
  if (unlikely(!(uint32_t)pointer) && offset > self->aligning_bytes) return;
  *state = (uint8_t)self->to;
  __builtin_prefetch(row_record(row, slot));
  self->waiting[self->waiting_count++] = (block_place){self->last_row, slot};
}

static void read_words(flood *self, uintptr_t start, uintptr_t end) {
  uintptr_t lowest = self->blocks->starts[0];
  uintptr_t extent = self->blocks->rows[self->blocks->row_count - 1].end - lowest;
  const any_word *word = (const any_word *)round_up(start, sizeof *word);
  for (; (uintptr_t)(word + 1) <= end; word++) {
    uintptr_t value = *word & OS_POINTER_MASK;
    if (value - lowest < extent) follow(self, value);
  }
}

// An instruction holds an address at any byte. `end` ends a page, and a word that crosses it comes last,
// since the next page may be protected.
static void read_code(flood *self, uintptr_t start, uintptr_t end) {
  for (uintptr_t at = start; at < end && at + sizeof at <= self->end; at++) {
    uintptr_t value = *(const unaligned_word *)at;
    if (value >= self->blocks->starts[0] && value < self->blocks->rows[self->blocks->row_count - 1].end)
      follow(self, value);
  }
}

static void read_pages(void *context) {
  flood *self = context;
  while (self->at < self->end) {
    uintptr_t start = self->at;
    self->at = min_size(round_down(start, PAGE_BYTES) + PAGE_BYTES, self->end);
    atomic_signal_fence(memory_order_seq_cst);
    read_words(self, start, self->at);
    if (self->in_code) read_code(self, start, self->at);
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
  uintptr_t start = row_contents(row, place.slot);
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
    if (self->to == BLOCK_HELD) self->visit(self->head, place, self->context);
    read_block(self, place);
  }
}

static void flood_from(flood *self, block_place place, block_state state) {
  self->blocks->rows[place.row].states[place.slot] = (uint8_t)state;
  self->head = place;
  read_block(self, place);
  drain(self);
}

// Floods from each block that is still unreached when its turn comes, or with `only_ours` from a few.
static void flood_from_unreached(flood *self, block_state state, bool only_ours) {
  for (uint32_t index = 0; index < self->blocks->row_count; index++) {
    const block_row *row = &self->blocks->rows[index];
    for (uint32_t slot = 0; slot < row->slots; slot++) {
      if (row->states[slot] != BLOCK_UNREACHED) continue;
      if (only_ours && record_stack(row_record(row, slot)) != STACK_OURS) continue;
      flood_from(self, (block_place){index, slot}, state);
    }
  }
}

static void mark_reachable(flood *self, const address_ranges *roots) {
  self->from = 1U << BLOCK_UNREACHED;
  self->to = BLOCK_REACHABLE;
  for (size_t index = 0; index < roots->count; index++) {
    address_range root = roots->items[index];
    // The frame from which glibc calls main always has such a word.
    self->aligning_bytes = os_first_stack_end() - root.start < root.end - root.start ? 0 : ALIGNING_BYTES_MAX;
    // Among 32-bit addresses, too many runs of bytes would pass for a pointer.
    self->in_code = root.owner == ROOT_OF_CODE && sizeof(void *) > sizeof(uint32_t);
    read_range(self, root.start, root.end);
    self->in_code = false;
    self->aligning_bytes = ALIGNING_BYTES_MAX;
    drain(self);
  }
  // Loading the unwinder made some of the loader's tables, which go on to hold the program's blocks.
  flood_from_unreached(self, BLOCK_REACHABLE, true);
}

// A first block can hang only from a later one. So going backwards, one that has not been claimed when its
// turn comes hangs from nothing but its own cycle.
static void sort_into_leaks(flood *self) {
  self->to = BLOCK_LED_TO;
  flood_from_unreached(self, BLOCK_FIRST, false);
  self->from = 1U << BLOCK_FIRST | 1U << BLOCK_LED_TO;
  self->to = BLOCK_HELD;
  for (uint32_t index = self->blocks->row_count; index-- > 0;) {
    const block_row *row = &self->blocks->rows[index];
    for (uint32_t slot = row->slots; slot-- > 0;) {
      if (row->states[slot] == BLOCK_FIRST) flood_from(self, (block_place){index, slot}, BLOCK_HEAD);
    }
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
  sort_into_leaks(&self);
  os_close(self.page_table);
  return true;
}
