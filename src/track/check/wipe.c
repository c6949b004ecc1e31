#include "track/check/wipe.h"

#include "heap/big_block.h"
#include "heap/faults.h"
#include "os/os.h"
#include "track/check/layout.h"

// Below this, writing costs less than the system calls.
#define DISCARDED_BYTES_MIN (1 * MIB)

// Even a barely touched block is used at its start.
#define WRITTEN_HEAD_BYTES (32 * KIB)

// Reading such a page would map one, which then has to be dropped on every core. A sandbox will not tell.
static bool is_absent(const char *address) {
  return !os_is_sandboxed() &&
         !os_page_is_resident((const void *)round_down((uintptr_t)address, os_page_size()));
}

static bool looks_unused(const char *start, size_t size) {
  enum { SAMPLES = 3 };
  uint64_t bits = 0;
  for (size_t sample = 1; sample <= SAMPLES; sample++) {
    const char *line = start + round_down(size / (SAMPLES + 1) * sample, CACHE_LINE_BYTES);
    if (is_absent(line)) continue;
    for (size_t at = 0; at < CACHE_LINE_BYTES; at += sizeof bits) {
      uint64_t word = load_word(line + at);
      if (word != WORD_OF(NEW_BYTE) && word != WORD_OF(FREED_BYTE)) bits |= word;
    }
  }
  return !bits;
}

// Some games take megabytes as a worst case many times a frame, and barely touch them. Dropping pages is far
// cheaper than writing them then, and far dearer if they will be filled.
void wipe(char *start, int byte, size_t size) {
  if (size >= DISCARDED_BYTES_MIN && !big_block_runs_only()) {
    char *first =
        (char *)round_up((uintptr_t)start + (byte ? FILLED_BYTES_MAX : WRITTEN_HEAD_BYTES), os_page_size());
    char *last = (char *)round_down((uintptr_t)start + size, os_page_size());
    size_t middle = (size_t)(last - first);
    if (looks_unused(first, middle)) {
      faults_forbid_huge(first, middle);
      if (os_discard(first, middle)) {
        memset(last, byte, (size_t)(start + size - last));
        size = (size_t)(first - start);
      }
    }
  }
  memset(start, byte, size);
}
