// How a checked block lies in its slot:
//
//     head | ... | sentinel | block | sentinel | ... | record
//
// The head and the record both give the size and the stack, so either survives damage to the other. A big
// block keeps both with its run. Only the block's holder writes them, and while it changes anything else
// the head says RELEASED, so that a sweep on another thread keeps away.

#pragma once

#include <string.h>

#include "track/fill.h"
#include "track/record.h"

enum { NEW_BYTE = 0xcd, FREED_BYTE = 0xdd, SENTINEL_BYTE = 0xfd };
#define WORD_OF(byte) (UINT64_C(0x0101010101010101) * (byte))

enum {
  SENTINEL_BYTES = 8,            // before a block, and at least as many after it
  REAR_SENTINEL_BYTES_MAX = 24,  // which is all the padding of a slot of up to 256 bytes
  FRONT_BYTES = MIN_ALIGNMENT,   // from the slot to the block, unless that is aligned more widely
  CHECK_EXTRA_BYTES = FRONT_BYTES + SENTINEL_BYTES + sizeof(block_record),
};

// Filling more of a block than this would bring in pages that the program never touches.
#define FILLED_BYTES_MAX (128 * KIB)

// From its lowest bit, a head holds the size, the front, the stack, and a seal mixed with one of these.
enum { LIVE = 0x0a5a5a, HELD = 0x13c3c3, RELEASED = 0x1e9696 };
enum {
  HEAD_SIZE_BITS = 15,
  HEAD_FRONT_BITS = 4,
  HEAD_FACT_BITS = HEAD_SIZE_BITS + HEAD_FRONT_BITS + STACK_ID_BITS
};
_Static_assert(SMALL_SIZE_MAX - CHECK_EXTRA_BYTES < 1 << HEAD_SIZE_BITS, "a head has room for a size");

typedef _Atomic uint64_t __attribute__((may_alias)) block_head;

typedef enum { UNGUARDED, GUARD_AT_END, GUARD_AT_START } guard_side;

typedef struct {
  big_record tracked;
  block_head head;
  const char *owner;  // the run's base; until it is, the rest means nothing
  size_t front, room;
  uint8_t guard;  // a guard_side
} big_note;
_Static_assert(sizeof(big_note) <= BIG_BLOCK_NOTE_BYTES, "a run has room for the note");

// A block as its head describes it.
typedef struct {
  char *slot, *block;
  size_t size;
  size_t room;  // from the block to the end of its slot's padding
  block_head *head;
  uint64_t head_seen;
  block_record *record;
  big_note *big;
} checked;

ALWAYS_INLINE uint64_t load_word(const char *at) {
  uint64_t word;
  memcpy(&word, at, sizeof word);
  return word;
}

ALWAYS_INLINE void store_word(char *at, uint64_t word) {
  memcpy(at, &word, sizeof word);
}

ALWAYS_INLINE uint64_t head_seal(const char *slot, uint64_t facts) {
  return ((uintptr_t)slot ^ facts << (64 - HEAD_FACT_BITS)) * UINT64_C(0x9e3779b97f4a7c15) >> HEAD_FACT_BITS;
}

ALWAYS_INLINE uint64_t live_head(const char *slot, size_t small_size, size_t small_front, stack_id stack) {
  uint64_t facts = small_size | (uint64_t)floor_log2(small_front / FRONT_BYTES) << HEAD_SIZE_BITS |
                   (uint64_t)stack << (HEAD_SIZE_BITS + HEAD_FRONT_BITS);
  return facts | (head_seal(slot, facts) ^ LIVE) << HEAD_FACT_BITS;
}

ALWAYS_INLINE size_t head_front(uint64_t head) {
  return (size_t)FRONT_BYTES << low_bits(head >> HEAD_SIZE_BITS, HEAD_FRONT_BITS);
}

// LIVE, HELD or RELEASED; anything else if the head is damaged or there never was one.
ALWAYS_INLINE uint32_t state_of(const checked *it) {
  return (uint32_t)(it->head_seen >> HEAD_FACT_BITS ^
                    head_seal(it->slot, low_bits(it->head_seen, HEAD_FACT_BITS)));
}

ALWAYS_INLINE stack_id allocated_stack(const checked *it) {
  return (stack_id)low_bits(it->head_seen >> (HEAD_SIZE_BITS + HEAD_FRONT_BITS), STACK_ID_BITS);
}

// The releases pair with the acquires of a sweep, which reads the head before and after the block.
ALWAYS_INLINE void change_state(checked *it, uint32_t from, uint32_t to) {
  it->head_seen ^= (uint64_t)(from ^ to) << HEAD_FACT_BITS;
  atomic_store_explicit(it->head, it->head_seen, memory_order_release);
  atomic_thread_fence(memory_order_release);
}

ALWAYS_INLINE checked small_view_by(uint64_t head, char *slot, size_t slot_bytes) {
  block_record *record = small_record(slot, slot_bytes);
  char *block = slot + head_front(head);
  size_t size = (size_t)low_bits(head, HEAD_SIZE_BITS);
  return (checked){slot, block,  size, (size_t)((char *)record - block), (block_head *)slot,
                   head, record, NULL};
}

ALWAYS_INLINE checked small_view(char *slot, size_t slot_bytes) {
  return small_view_by(atomic_load_explicit((block_head *)slot, memory_order_acquire), slot, slot_bytes);
}

static inline big_note *note_of(const run *big) {
  return heap_big_block_note(big);
}

// False if the run holds no checked block.
static inline bool big_view(const run *big, checked *it) {
  big_note *note = note_of(big);
  uint64_t head = atomic_load_explicit(&note->head, memory_order_acquire);
  *it = (checked){big->base,
                  big->base + note->front,
                  note->tracked.size,
                  note->room,
                  &note->head,
                  head,
                  &note->tracked.record,
                  note};
  return note->owner == big->base;
}

ALWAYS_INLINE guard_side guard_of(const checked *it) {
  return it->big ? it->big->guard : UNGUARDED;
}

// For the scan: from a live block's slot to the block. `big` is NULL for a small one.
static inline size_t checked_front(uintptr_t slot, const big_record *big) {
  if (big) return ((const big_note *)big)->front;
  checked it = {.slot = (char *)slot, .head_seen = load_word((const char *)slot)};
  return state_of(&it) == LIVE ? head_front(it.head_seen) : FRONT_BYTES;
}

// A freed block's record says who freed it, under a seal that no live record has.
#define FREED_MARK ((uint64_t)1 << (64 - SEAL_BITS))

ALWAYS_INLINE void record_free(const checked *it, stack_id stack, uint32_t thread) {
  it->record->identity = sealed(it->slot, thread | (uint64_t)stack << SMALL_SIZE_BITS) ^ FREED_MARK;
}

static inline bool record_is_freed(const checked *it) {
  return record_is_live(&(block_record){.identity = it->record->identity ^ FREED_MARK}, it->slot);
}

// How much of a freed block holds FREED_BYTE.
ALWAYS_INLINE size_t filled_bytes(const checked *it) {
  return min_size(it->room, FILLED_BYTES_MAX);
}

// The rear sentinel as three words, which overlap where the padding is short. There is room for one.
enum { REAR_WORDS = REAR_SENTINEL_BYTES_MAX / sizeof(uint64_t) };
ALWAYS_INLINE char *rear_word(const checked *it, size_t index) {
  return it->block + min_size(it->size + index * sizeof(uint64_t), it->room - sizeof(uint64_t));
}
