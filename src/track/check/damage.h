// Writes a block's sentinels, and finds and records what the program has done to them or to a freed block.

#pragma once

#include "track/check/errors.h"
#include "track/check/layout.h"

// All that is known of the block, for a misuse at `address`.
misuse misuse_of(const checked *it, unsigned kind, const void *address);

void sentinels_write(const checked *it);

// These two are for a block with no guard page.
ALWAYS_INLINE void sentinels_write_quickly(const checked *it) {
  store_word(it->block - SENTINEL_BYTES, WORD_OF(SENTINEL_BYTE));
#pragma GCC unroll 4
  for (size_t index = 0; index < REAR_WORDS; index++)
    store_word(rear_word(it, index), WORD_OF(SENTINEL_BYTE));
}

ALWAYS_INLINE bool sentinels_are_whole(const checked *it) {
  uint64_t wrong = load_word(it->block - SENTINEL_BYTES) ^ WORD_OF(SENTINEL_BYTE);
#pragma GCC unroll 4
  for (size_t index = 0; index < REAR_WORDS; index++)
    wrong |= load_word(rear_word(it, index)) ^ WORD_OF(SENTINEL_BYTE);
  return !wrong;
}

typedef uint64_t __attribute__((vector_size(MIN_ALIGNMENT), may_alias)) block_step;

ALWAYS_INLINE block_step wrong_bits_at(const char *at) {
  return *(const block_step *)at ^ WORD_OF(FREED_BYTE);
}

// For a held block with no guard page. Loads that overlap cost less than a branch on the size.
ALWAYS_INLINE bool filling_is_whole(const checked *it) {
  enum { STEP = sizeof(block_step), LOADS = 4, STEPPED_BYTES_MAX = 256 };
  size_t bytes = filled_bytes(it);
  block_step wrong = {load_word(it->block - SENTINEL_BYTES) ^ WORD_OF(SENTINEL_BYTE), 0};
#pragma GCC unroll 4
  for (size_t load = 0; load < LOADS; load++)
    wrong |= wrong_bits_at(it->block + min_size(load * STEP, bytes - STEP));
  if (unlikely(bytes > STEPPED_BYTES_MAX)) {
    if (memcmp(it->block, it->block + STEP, bytes - STEP) != 0) return false;
  } else {
    for (size_t at = (size_t)LOADS * STEP; unlikely(at < bytes); at += STEP)
      wrong |= wrong_bits_at(it->block + at);
  }
  return !(wrong[0] | wrong[1]);
}

// Describes the damage to a live or held block, and gives how many misuses it shows.
enum { DAMAGE_MAX = 2 };
size_t damage_find(const checked *it, misuse found[DAMAGE_MAX]);

// Reports the damage to a block that the caller holds.
void damage_report(const checked *it, unsigned noticed, stack_id stack);

// Reports the overrun of a block before this small slot, if one has reached it. Gives whether one has.
bool damage_blame_neighbour(const char *slot, unsigned noticed, stack_id stack);

// Reads a small slot by its head or, if that is damaged, by its record. False if both are of no use.
bool view_trusted(char *slot, size_t slot_bytes, checked *it);
