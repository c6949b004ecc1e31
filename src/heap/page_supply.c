#include "heap/page_supply.h"

#include "heap/page_map.h"
#include "heap/page_state.h"
#include "os/os.h"

#define RECORD_SLAB_BYTES (256 * KIB)
#define REGION_BYTES_MIN (4 * MIB)
#define REGION_BYTES_MAX (64 * MIB)

// Faults cost half as much when they are taken this many bytes at a time.
#define WARM_STEP_BYTES (256 * KIB)

// A heap smaller than this takes only the pages that it touches.
#define TINY_HEAP_BYTES MIB

bool page_supply_is_fixed(void) {
  return pages.fixed;
}

bool page_supply_add_records(size_t count) {
  size_t size = round_up((count + 1) * sizeof(run), RECORD_SLAB_BYTES);
  run *slab = pages.fixed ? NULL : os_map_sparse(size);
  if (!slab) return false;
  if (count) os_populate(slab, size);
  os_lock_take(&pages.lock);
  run_store_add_slab(&pages.records, slab, size);
  os_lock_drop(&pages.lock);
  return true;
}

static void add_region(char *base, size_t size) {
  char *end = base + size - os_page_size();
  pages.mapped += size;
  pages_place(run_store_take(&pages.records), end, os_page_size(), RUN_MARGIN);
  run *margin = pages_ending_at(base, RUN_MARGIN);
  if (margin) {
    base = margin->base;
    run_store_put(&pages.records, margin);
  }
  run *region = run_store_take(&pages.records);
  pages_place(region, base, (size_t)(end - base), RUN_COLD);
  region->zero_tail = region->size;
  pages_put(region, RUN_COLD);
}

// Gives the frontier up to `size` bytes further on, or other memory if that is taken.
static char *map_region(char *hint, size_t size) {
  char *base = os_map(hint, size);
  if (!base) return NULL;
  if (page_map_cover(base, size)) return base;
  os_unmap(base, size);
  return NULL;
}

// Maps a cold run of at least `needed` bytes. Call without the lock. Regions follow each other without
// being reserved, since a reservation counts against RLIMIT_AS and mlockall.
static bool grow(size_t needed) {
  if (pages.fixed) return false;
  // A fit is sure only from the next bin up.
  needed = round_up(needed + needed / BINS_PER_LEVEL, os_page_size()) + os_page_size();
  char *start = NULL;
  os_lock_take(&pages.lock);
  if (!pages.frontier) {
    os_lock_drop(&pages.lock);
    // Off the boundary, so that a small process does not pay for a huge page.
    start = (char *)os_heap_address() + os_page_size();
    os_lock_take(&pages.lock);
  }
  char *hint = pages.frontier ? pages.frontier : start;
  size_t size = max_size(needed, min_size(max_size(pages.mapped / 4, REGION_BYTES_MIN), REGION_BYTES_MAX));
  size = round_up((uintptr_t)hint + size, os_huge_page_size()) - (uintptr_t)hint;
  pages.frontier = hint + size;
  os_lock_drop(&pages.lock);

  char *base = map_region(hint, size);
  if (!base) {
    os_lock_take(&pages.lock);
    if (pages.frontier == hint + size) pages.frontier = hint + needed;
    os_lock_drop(&pages.lock);
    base = map_region(hint, size = needed);
  }
  if (base) os_use_huge_pages(base, size, true);
  if (base && pages_lock_with_records()) {
    add_region(base, size);
    os_lock_drop(&pages.lock);
    return true;
  }
  if (base) os_unmap(base, size);
  os_lock_take(&pages.lock);
  if (pages.frontier == hint + size) pages.frontier = hint;
  os_lock_drop(&pages.lock);
  return false;
}

// Takes the faults of a claimed run. Call without the lock.
static void populate(const run *claimed) {
  uintptr_t start = round_up((uintptr_t)claimed->base, os_page_size());
  uintptr_t end = round_down((uintptr_t)run_end(claimed), os_page_size());
  if (start < end) os_populate((void *)start, end - start);
}

// Claims `size` bytes from the start of a cold run, and more up to a multiple of `step`.
static run *claim_start(run *cold, size_t size, size_t step) {
  size = round_up((uintptr_t)cold->base + size, step) - (uintptr_t)cold->base;
  run *claimed = pages_cut(cold, cold->base, min_size(size, cold->size), RUN_CLAIMED);
  pages.warm_edge = run_end(claimed);
  return claimed;
}

static size_t warm_bytes_before(const run *cold) {
  const run *warm = pages_ending_at(cold->base, RUN_WARM);
  return warm ? warm->size : 0;
}

// A cold run whose start can be warmed to form a warm run of `size` bytes.
static run *cold_run_for(size_t size) {
  run *cold = pages.warm_edge ? pages_starting_at(pages.warm_edge, RUN_COLD) : NULL;
  return cold && warm_bytes_before(cold) + cold->size >= size ? cold : free_runs_fit(&pages.cold, size);
}

// Takes the lock again after a system call. Gives whether there are records enough.
static bool relock(void) {
  if (pages_lock_with_records()) return true;
  os_lock_take(&pages.lock);
  return false;
}

run *page_supply_warm_now(size_t size, bool faults_first) {
  for (;;) {
    run *warm = free_runs_fit(&pages.warm, size);
    if (warm || pages.fixed) return warm;
    run *cold = cold_run_for(size);
    if (!cold) {
      os_lock_drop(&pages.lock);
      bool grown = grow(size);
      if (!relock() || !grown) return NULL;
      continue;
    }
    faults_first = faults_first && pages.used >= TINY_HEAP_BYTES;
    size_t missing = max_size(excess(size, warm_bytes_before(cold)), PAGE_BYTES);
    run *claimed = claim_start(cold, missing, faults_first ? WARM_STEP_BYTES : PAGE_BYTES);
    pages.warmed += claimed->size;
    bool has_records = true;
    if (faults_first) {
      os_lock_drop(&pages.lock);
      populate(claimed);
      has_records = relock();
    }
    warm = pages_put(claimed, RUN_WARM);
    if (!has_records) return NULL;
    if (warm->size >= size) return warm;
  }
}

bool page_supply_warm_ahead(size_t contiguous, bool offer) {
  enum { SPARE_RECORDS = RECORD_SLAB_BYTES / sizeof(run) / 2 };
  if (!pages_lock_with_records()) return false;
  run *cold = cold_run_for(contiguous);
  // The end of the last region is left for the next to complete, so that it becomes one huge page.
  if (cold && cold->size < 2 * os_huge_page_size() && run_end(cold) + os_page_size() == pages.frontier)
    cold = NULL;
  run *claimed = cold ? claim_start(cold, PAGE_BYTES, os_huge_page_size()) : NULL;
  bool few_records = pages.records.spare_count < SPARE_RECORDS;
  os_lock_drop(&pages.lock);
  if (!claimed) return grow(contiguous);

  populate(claimed);
  page_map_populate(claimed->base, claimed->size);
  if (offer && claimed->size == os_huge_page_size()) os_offer(claimed->base, claimed->size);
  os_lock_take(&pages.lock);
  pages_put(claimed, RUN_WARM);
  os_lock_drop(&pages.lock);
  return !few_records || page_supply_add_records(SPARE_RECORDS);
}

// Claims the last whole `unit` of a free run, or all its whole units, or gives NULL if it has none.
static run *claim_units(run *from, size_t unit, bool all) {
  uintptr_t start = round_up((uintptr_t)from->base, unit);
  uintptr_t end = round_down((uintptr_t)run_end(from), unit);
  if (start >= end) return NULL;
  if (!all) start = end - unit;
  return pages_cut(from, (char *)start, end - start, RUN_CLAIMED);
}

size_t page_supply_cool(size_t size, size_t least) {
  if (pages.fixed || !pages_lock_with_records()) return 0;
  run *warm = free_runs_fit(&pages.warm, size);
  if (!warm) warm = free_runs_largest(&pages.warm);
  run *claimed = NULL;
  if (warm && warm->size >= least) {
    claimed = claim_units(warm, os_huge_page_size(), false);
    if (!claimed) claimed = claim_units(warm, os_page_size(), true);
  }
  os_lock_drop(&pages.lock);
  if (!claimed) return 0;

  size_t cooled = claimed->size;
  if (os_discard(claimed->base, cooled)) claimed->zero_tail = cooled;
  os_lock_take(&pages.lock);
  pages_put(claimed, RUN_COLD);
  os_lock_drop(&pages.lock);
  return cooled;
}

bool page_supply_unmap_free(void) {
  while (page_supply_cool(SIZE_MAX, USEFUL_RUN_BYTES)) continue;
  bool any = false;
  while (!pages.fixed && pages_lock_with_records()) {
    run *cold = free_runs_largest(&pages.cold);
    run *claimed = cold && cold->size >= USEFUL_RUN_BYTES ? claim_units(cold, os_page_size(), true) : NULL;
    if (!claimed) {
      os_lock_drop(&pages.lock);
      break;
    }
    char *base = claimed->base;
    size_t size = claimed->size;
    page_map_clear(base, size);
    run_store_put(&pages.records, claimed);
    pages.mapped -= size;
    os_lock_drop(&pages.lock);
    os_unmap(base, size);
    any = true;
  }
  return any;
}

bool page_supply_prewarm(size_t size, bool fixed) {
  // At worst, spans of two pages alternate with gaps of one.
  enum { BYTES_PER_RECORD_AT_WORST = 3 * PAGE_BYTES / 2, BYTES_PER_RECORD_USUALLY = 8 * PAGE_BYTES };
  size = round_up(size, os_page_size());
  if (!grow(size)) return false;
  if (!page_supply_add_records(size / (fixed ? BYTES_PER_RECORD_AT_WORST : BYTES_PER_RECORD_USUALLY) + 1))
    return false;
  if (!pages_lock_with_records()) return false;
  run *claimed = claim_start(free_runs_largest(&pages.cold), size, PAGE_BYTES);
  os_lock_drop(&pages.lock);
  populate(claimed);
  page_map_populate(claimed->base, claimed->size);
  os_lock_take(&pages.lock);
  pages_put(claimed, RUN_WARM);
  pages.fixed = fixed;
  os_lock_drop(&pages.lock);
  return true;
}
