// Every live block at one moment, found by address or in address order. Other threads are paused.

#pragma once

#include "track/check/errors.h"
#include "track/check/layout.h"
#include "track/scan/scratch.h"

typedef enum {
  BLOCK_NONE,       // the slot is free
  BLOCK_UNREACHED,  // as every block starts
  BLOCK_REACHABLE,
  BLOCK_FIRST,   // lost, and no lost block before it leads to it
  BLOCK_LED_TO,  // lost, and one before it does
  BLOCK_HEAD,    // lost, and stands for a leak
  BLOCK_HELD,    // lost, and counted under the head that it hangs from
} block_state;

// Slots of one size, side by side: a span, part of an engine's pool, or a big block alone.
typedef struct {
  uintptr_t start, end;
  size_t slot_bytes;
  uint32_t reciprocal;  // 2^32 / slot_bytes, rounded up; 0 for a single slot
  uint32_t slots;
  uint8_t *states;            // a block_state for each slot
  const big_record *big;      // with neither this nor the next, each slot ends in its record
  const slot_record *pooled;  // one for each slot
  size_t pooled_size;
} block_row;

typedef struct {
  uint32_t row, slot;
} block_place;

typedef struct {
  block_row *rows;    // in address order
  uintptr_t *starts;  // of each row, packed for searching
  uint32_t row_count;
  size_t block_count;
  address_ranges own;  // all of the heap's memory, in address order
  address_ranges engine_roots;
} census;

// False if there is no memory.
bool census_take(census *blocks, scratch *memory);

// The row that holds `address`, or else any row. There is at least one.
ALWAYS_INLINE uint32_t census_row_near(const census *blocks, uintptr_t address) {
  uint32_t low = 0;
  for (uint32_t count = blocks->row_count; count > 1; count -= count / 2) {
    low += blocks->starts[low + count / 2] <= address ? count / 2 : 0;
  }
  return low;
}

ALWAYS_INLINE uintptr_t row_block(const block_row *row, uint32_t slot) {
  return row->start + slot * row->slot_bytes;
}

ALWAYS_INLINE const block_record *row_record(const block_row *row, uint32_t slot) {
  if (unlikely(row->pooled)) return &row->pooled[slot].record;
  return row->big ? &row->big->record : small_record((const void *)row_block(row, slot), row->slot_bytes);
}

// Where the program's bytes start. The slot is live.
ALWAYS_INLINE uintptr_t row_contents(const block_row *row, uint32_t slot) {
  return row_block(row, slot) +
         (checking && !row->pooled ? checked_front(row_block(row, slot), row->big) : 0);
}

ALWAYS_INLINE size_t row_size(const block_row *row, uint32_t slot) {
  if (unlikely(row->pooled)) return row->pooled_size;
  return row->big ? row->big->size : record_small_size(row_record(row, slot));
}
