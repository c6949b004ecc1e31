// What is known about each live block. A small block's record is the last 16 bytes of its slot, where it
// also keeps a pointer just past one block from pointing into the next. A big block's is with its run.

#pragma once

#include "heap/page_map.h"
#include "heap/walk.h"
#include "track/stacks/stacks.h"

enum { TIME_BITS = 38, THREAD_BITS = 14, TAG_BITS = 12, SMALL_SIZE_BITS = 16, SEAL_BITS = 24 };

// glibc lets a program overrun some blocks by 8 bytes, so what a report cannot do without comes second.
// Only whoever holds the block writes its record, and writes `identity` last, in one store.
typedef struct {
  uint64_t origin;    // from the lowest bit: time, thread, tag
  uint64_t identity;  // from the lowest bit: size, stack, seal; 0 once freed
} block_record;

_Static_assert(TIME_BITS + THREAD_BITS + TAG_BITS == 64 &&
                   SMALL_SIZE_BITS + STACK_ID_BITS + SEAL_BITS == 64 && SMALL_SIZE_MAX < 1 << SMALL_SIZE_BITS,
               "the fields fill the record");

typedef struct {
  block_record record;  // with a size of 0
  size_t size;
} big_record;
_Static_assert(sizeof(big_record) <= BIG_BLOCK_NOTE_BYTES, "a run has room for the record");

// For a slot of one of the engine's pools, or a guarded block of an arena. It lies apart from the block.
typedef struct {
  block_record record;        // with a size of 0
  stack_id allocated, freed;  // these outlast the record
} slot_record;

ALWAYS_INLINE block_record *small_record(const void *block, size_t slot_bytes) {
  return (block_record *)((const char *)block + slot_bytes) - 1;
}

static inline big_record *big_record_of(const run *block) {
  return heap_big_block_note(block);
}

ALWAYS_INLINE uint64_t low_bits(uint64_t word, unsigned count) {
  return word & (((uint64_t)1 << count) - 1);
}

// The seal tells a record from whatever a slot held before its first block. It is never 0.
ALWAYS_INLINE uint64_t sealed(const void *block, uint64_t size_and_stack) {
  uint64_t mixed = ((uintptr_t)block ^ size_and_stack << SEAL_BITS) * UINT64_C(0x9e3779b97f4a7c15);
  return size_and_stack | (mixed >> (64 - SEAL_BITS) | 1) << (64 - SEAL_BITS);
}

ALWAYS_INLINE bool record_is_live(const block_record *record, const void *block) {
  uint64_t identity = record->identity;
  return identity == sealed(block, low_bits(identity, 64 - SEAL_BITS));
}

// A thread may be paused at any instruction, and the scan must then find the block whole or not at all.
ALWAYS_INLINE void record_write(block_record *record, const void *block, size_t small_size, stack_id stack,
                                uint64_t origin) {
  record->origin = origin;
  atomic_signal_fence(memory_order_release);
  record->identity = sealed(block, small_size | (uint64_t)stack << SMALL_SIZE_BITS);
}

ALWAYS_INLINE void record_erase(block_record *record) {
  record->identity = 0;
  atomic_signal_fence(memory_order_seq_cst);
}

ALWAYS_INLINE size_t record_small_size(const block_record *record) {
  return (size_t)low_bits(record->identity, SMALL_SIZE_BITS);
}

ALWAYS_INLINE stack_id record_stack(const block_record *record) {
  return (stack_id)low_bits(record->identity >> SMALL_SIZE_BITS, STACK_ID_BITS);
}

// In the ticks of track/origin.h.
static inline uint64_t record_time(const block_record *record) {
  return low_bits(record->origin, TIME_BITS);
}

static inline uint32_t record_thread(const block_record *record) {
  return (uint32_t)low_bits(record->origin >> TIME_BITS, THREAD_BITS);
}

static inline uint32_t record_tag(const block_record *record) {
  return (uint32_t)(record->origin >> (TIME_BITS + THREAD_BITS));
}
