#include "engine/guard.h"

#include <string.h>

#include "engine/events.h"
#include "os/sanitizers.h"

enum { FRESH_BYTE = 0xcd, POISON_BYTE = 0xdd };

enum { WORD_BYTES = sizeof(uint64_t) };

// No byte is a small number or a letter, which is what an overrun most often writes, nor 0xff.
static uint64_t guard_word(const allocator *owner, const char *at) {
  uint64_t mixed = (owner->key ^ (uintptr_t)at) * 0x9e3779b97f4a7c15U;
  return ((mixed ^ mixed >> 32) & 0x3f3f3f3f3f3f3f3fU) | 0x8080808080808080U;
}

static void show(const char *start, size_t size, bool initialised) {
  if (engine_is_sanitized) os_sanitizer_show(start, size, initialised);
}

static void hide(const char *start, size_t size) {
  if (engine_is_sanitized) os_sanitizer_hide(start, size);
}

static void show_guards(guarded_block block) {
  show(block.start - block.front, block.front, true);
  show(block.start + block.size, block.back, true);
}

static void hide_guards(guarded_block block) {
  hide(block.start - block.front, block.front);
  hide(block.start + block.size, block.back);
}

static void write_guard(const allocator *owner, char *start, size_t size) {
  for (char *at = start; at < start + size; at += WORD_BYTES) {
    uint64_t word = guard_word(owner, at);
    size_t left = (size_t)(start + size - at);
    if (likely(left >= WORD_BYTES)) {
      memcpy(at, &word, WORD_BYTES);
    } else {
      memcpy(at, &word, left);
    }
  }
}

// The first wrong byte, or NULL.
static const char *find_damage(const allocator *owner, const char *start, size_t size) {
  for (const char *at = start; at < start + size; at += WORD_BYTES) {
    uint64_t word = guard_word(owner, at);
    size_t left = min_size((size_t)(start + size - at), WORD_BYTES);
    if (left == WORD_BYTES && memcmp(at, &word, WORD_BYTES) == 0) continue;
    for (size_t index = 0; index < left; index++) {
      if (at[index] != ((const char *)&word)[index]) return at + index;
    }
  }
  return NULL;
}

static ph_status report(const allocator *owner, guarded_block block, ph_status status, const char *wrong) {
  return event_show_tracker(owner, (watched_misuse){status, wrong, block.start, block.size, block.note});
}

void guard_open(const allocator *owner, guarded_block block, bool keeps_state) {
  show(block.start - block.front, block.front + block.size + block.back, true);
  write_guard(owner, block.start - block.front, block.front);
  write_guard(owner, block.start + block.size, block.back);
  if (!keeps_state) memset(block.start, FRESH_BYTE, block.size);
  hide_guards(block);
  show(block.start, block.size, keeps_state);
}

ph_status guard_check(const allocator *owner, guarded_block block) {
  show_guards(block);
  const char *after = find_damage(owner, block.start + block.size, block.back);
  const char *before = find_damage(owner, block.start - block.front, block.front);
  ph_status status = PH_OK;
  if (after || before)
    status = report(owner, block, after ? PH_OVERRUN : PH_UNDERRUN, after ? after : before);
  hide_guards(block);
  return status;
}

void guard_close(guarded_block block, bool keeps_state) {
  if (!keeps_state) {
    // The game may have given part of it to an allocator of its own, which hid that part.
    show(block.start, block.size, true);
    memset(block.start, POISON_BYTE, block.size);
  }
  hide(block.start, block.size);
}

bool guard_poison_is_whole(const allocator *owner, guarded_block block) {
  show(block.start, block.size, true);
  bool whole = *block.start == (char)POISON_BYTE && memcmp(block.start, block.start + 1, block.size - 1) == 0;
  const char *wrong = block.start;
  while (!whole && *wrong == (char)POISON_BYTE) wrong++;
  if (!whole) report(owner, block, PH_USE_AFTER_FREE, wrong);
  hide(block.start, block.size);
  return whole;
}
