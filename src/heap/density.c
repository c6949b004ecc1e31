#include "heap/density.h"

#include "os/os.h"

// How much may be backed on no evidence, for each doubling of size and in all.
#define BAND_RISK_BYTES (8 * MIB)
#define TOTAL_RISK_BYTES (16 * MIB)

// Evidence buys this much more at most, or two blocks if they are larger.
#define TRUST_BYTES_MAX (32 * MIB)

enum { BAND_COUNT = 14, FIRST_BAND_BYTES = 32 * KIB, SAMPLES = 3 };

// The blocks of one doubling of size.
typedef struct {
  run *watched;       // the newest one, while it is live
  size_t zero_bytes;  // at its end, when it was handed out
  size_t unproven;    // backed since one was last found filled
  size_t trust;
  char *tripwire;     // a page of the watched block that was given back, or NULL
  bool was_filled;    // the last one judged
  bool hides_writes;  // the last one judged showed nothing but zeros, which it may have written
  bool cycling;       // a mapping was freed, so the next block is likely the same scratch buffer again
} band;

// The lock guards the bands. The background thread never takes it, so it may be held across a probe.
static struct {
  os_lock lock;
  band bands[BAND_COUNT];
} watch;

static band *band_of(size_t size) {
  return &watch.bands[min_size(floor_log2(size / FIRST_BAND_BYTES | 1), BAND_COUNT - 1)];
}

typedef enum { SEEN_NOTHING, SEEN_FAULTS, SEEN_CONTENTS } evidence;

// Samples pages across the part that was zero. A block filled with zeros shows only in pages that
// were absent until they were written.
static evidence look_at(const band *sizes) {
  const run *block = sizes->watched;
  if (sizes->tripwire && os_page_is_resident(sizes->tripwire)) return SEEN_FAULTS;
  size_t stride = round_down(sizes->zero_bytes / (SAMPLES + 1), PAGE_BYTES);
  size_t set = 0;
  size_t written = 0;
  // Stops as soon as a majority is found, or out of reach.
  for (size_t sample = 1; written <= SAMPLES / 2 && sample - written <= SAMPLES / 2 + 1; sample++) {
    const char *page = run_end(block) - sample * stride - PAGE_BYTES;
    bool by_faults = block->unbacked && !os_is_sandboxed();
    if (by_faults && !os_page_is_resident((const char *)round_down((uintptr_t)page, os_page_size())))
      continue;
    bool is_set = os_word_is_set((const uint32_t *)page);
    set += is_set;
    written += is_set || by_faults;
  }
  return written <= SAMPLES / 2 ? SEEN_NOTHING : set ? SEEN_CONTENTS : SEEN_FAULTS;
}

// This splits a huge page, which costs far less than taking a block's faults one by one to learn the same.
static char *lay_tripwire(const run *block) {
  size_t page = os_page_size();
  if (block->zero_tail < 4 * page) return NULL;
  char *middle = (char *)round_down((uintptr_t)run_end(block) - block->zero_tail / 2, page);
  return os_discard(middle, page) ? middle : NULL;
}

static size_t total_at_risk(void) {
  size_t total = 0;
  for (size_t i = 0; i < BAND_COUNT; i++) total += excess(watch.bands[i].unproven, watch.bands[i].trust);
  return total;
}

static void judge(band *sizes) {
  const run *block = sizes->watched;
  if (!block) return;
  evidence seen = look_at(sizes);
  sizes->hides_writes = seen != SEEN_CONTENTS;
  sizes->was_filled = seen != SEEN_NOTHING;
  sizes->watched = NULL;
  if (sizes->was_filled) {
    size_t earned = sizes->trust + 2 * max_size(sizes->unproven, block->size);
    sizes->trust = min_size(earned, max_size(TRUST_BYTES_MAX, 2 * block->size));
    sizes->unproven = 0;
  } else if (block->unbacked) {
    sizes->trust /= 2;
  }
}

// A probe is a system call, so it waits until trust runs low.
static bool needs_proof(const band *sizes, size_t next_size) {
  return sizes->unproven + next_size > sizes->trust / 2;
}

density density_predict(size_t size) {
  band *sizes = band_of(size);
  os_lock_take(&watch.lock);
  if (needs_proof(sizes, size)) judge(sizes);
  density predicted = DENSITY_SPARSE;
  size_t at_risk = excess(sizes->unproven + size, sizes->trust);
  if (!at_risk) {
    predicted = DENSITY_FILLED;
  } else if (sizes->cycling ? at_risk <= BAND_RISK_BYTES + 2 * size
                            : at_risk <= BAND_RISK_BYTES && total_at_risk() + size <= TOTAL_RISK_BYTES) {
    predicted = DENSITY_UNKNOWN;
  }
  sizes->cycling = false;
  os_lock_drop(&watch.lock);
  return predicted;
}

void density_watch(run *block) {
  if (block->zero_tail < FIRST_BAND_BYTES) return;
  band *sizes = band_of(block->size);
  os_lock_take(&watch.lock);
  block->in_doubt = true;
  sizes->watched = block;
  sizes->zero_bytes = block->zero_tail;
  if (!block->unbacked) sizes->unproven += block->size;
  bool lays = sizes->hides_writes && !block->unbacked && needs_proof(sizes, block->size);
  sizes->tripwire = lays ? lay_tripwire(block) : NULL;
  os_lock_drop(&watch.lock);
}

bool density_settle(run *block) {
  band *sizes = band_of(block->size);
  os_lock_take(&watch.lock);
  if (sizes->watched == block) judge(sizes);
  if (!block->unbacked) sizes->unproven = excess(sizes->unproven, block->size);
  if (block->use == RUN_MAPPING) sizes->cycling = true;
  block->in_doubt = false;
  bool filled = sizes->was_filled;
  os_lock_drop(&watch.lock);
  return filled;
}

void density_visit_locks(os_lock_action *action) {
  action(&watch.lock);
}
