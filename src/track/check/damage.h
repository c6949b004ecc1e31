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

// For a held block with no guard page.
ALWAYS_INLINE bool filling_is_whole(const checked *it) {
  enum { CALL_BYTES = 256 };
  size_t bytes = filled_bytes(it);
  uint64_t wrong = load_word(it->block - SENTINEL_BYTES) ^ WORD_OF(SENTINEL_BYTE);
  if (unlikely(bytes > CALL_BYTES)) {
    wrong |= load_word(it->block) ^ WORD_OF(FREED_BYTE);
    return !wrong && memcmp(it->block, it->block + sizeof wrong, bytes - sizeof wrong) == 0;
  }
  for (const char *at = it->block; at < it->block + bytes; at += 2 * sizeof wrong) {
    wrong |= (load_word(at) ^ WORD_OF(FREED_BYTE)) | (load_word(at + sizeof wrong) ^ WORD_OF(FREED_BYTE));
  }
  return !wrong;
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
