#include "heap/page_supply.h"

#include "heap/page_map.h"
#include "heap/page_state.h"
#include "heap/regions.h"
#include "os/os.h"

// Faults cost half as much when they are taken this many bytes at a time.
#define WARM_STEP_BYTES (256 * KIB)

// A heap smaller than this gains too little from a huge page to risk waiting for one.
#define SMALL_HEAP_BYTES (6 * MIB)

// A cold run this long is unmapped, since the program may need the address space.
#define UNMAPPED_BYTES_MIN (48 * MIB)

static _Atomic bool warmed_ahead;

void page_supply_expect_help(bool expected) {
  store_relaxed(&warmed_ahead, expected);
}

bool page_supply_is_fixed(void) {
  return pages.fixed;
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

// Call with the lock, which is dropped meanwhile.
static bool grow_unlocked(size_t size) {
  os_lock_drop(&pages.lock);
  bool grown = regions_grow(size);
  return relock() && grown;
}

run *page_supply_find_cold(size_t size) {
  for (;;) {
    run *cold = free_runs_fit(&pages.cold, size);
    if (cold || !grow_unlocked(size)) return cold;
  }
}

// With a background thread to do the learning, the game's threads take no chances.
static page_choice choice_for(size_t size) {
  if (load_relaxed(&warmed_ahead)) return PAGES_CHEAPEST;
  return pages.used + size < SMALL_HEAP_BYTES ? PAGES_SMALL : PAGES_LEARNING;
}

// A huge page that is begun is finished. In a program with one thread no timing may decide that, or its
// addresses would differ from one run in a debugger to the next.
static size_t step_for(const run *cold, size_t size, page_choice choice) {
  size_t huge = os_huge_page_size();
  bool begins_one = round_up((uintptr_t)cold->base, huge) < (uintptr_t)cold->base + size;
  return begins_one && (choice == PAGES_LEARNING || faults_choose_huge(choice)) ? huge : WARM_STEP_BYTES;
}

run *page_supply_warm_now(size_t size, bool faults_first) {
  for (;;) {
    run *warm = free_runs_fit(&pages.warm, size);
    if (warm || pages.fixed) return warm;
    run *cold = cold_run_for(size);
    if (!cold) {
      if (!grow_unlocked(size)) return NULL;
      continue;
    }
    size_t missing = max_size(excess(size, warm_bytes_before(cold)), PAGE_BYTES);
    faults_first = faults_first && (pages.used + missing >= TINY_HEAP_BYTES || load_relaxed(&warmed_ahead));
    page_choice choice = choice_for(missing);
    run *claimed = claim_start(cold, missing, faults_first ? step_for(cold, missing, choice) : PAGE_BYTES);
    pages.warmed += claimed->size;
    bool has_records = true;
    if (faults_first) {
      os_lock_drop(&pages.lock);
      faults_take(claimed->base, claimed->size, choice);
      has_records = relock();
    }
    warm = pages_put(claimed, RUN_WARM);
    if (!has_records) return NULL;
    if (warm->size >= size) return warm;
  }
}

// Keeps records at hand, with their faults taken, for the spans that the reserve will become.
static bool stock_records(void) {
  static const run *faulted_slab;  // the upkeep's lock guards this
  os_lock_take(&pages.lock);
  bool few = pages.records.spare_count < RECORD_SLAB_BYTES / sizeof(run) / 2;
  run *slab = pages.records.slabs;
  os_lock_drop(&pages.lock);
  if (slab != faulted_slab) os_populate(slab, slab->size);
  faulted_slab = slab;
  return !few || pages_add_records(1);
}

bool page_supply_warm_ahead(size_t contiguous, bool offer) {
  if (!pages_lock_with_records()) return false;
  run *cold = cold_run_for(contiguous);
  // The end of the last region is left for the next to complete, so that it becomes one huge page.
  if (cold && cold->size < 2 * os_huge_page_size() && run_end(cold) + os_page_size() == pages.frontier)
    cold = NULL;
  run *claimed = cold ? claim_start(cold, PAGE_BYTES, os_huge_page_size()) : NULL;
  os_lock_drop(&pages.lock);
  if (!claimed) return regions_grow(contiguous);

  faults_take(claimed->base, claimed->size, PAGES_LEARNING);
  page_map_populate(claimed->base, claimed->size);
  if (offer && claimed->size == os_huge_page_size()) os_offer(claimed->base, claimed->size);
  os_lock_take(&pages.lock);
  pages_put(claimed, RUN_WARM);
  os_lock_drop(&pages.lock);
  return stock_records();
}

// The largest run is the last that a request would pick. If it is to be spared, then one of the smallest that
// is sure to hold a whole huge page.
static run *useful_run_to_cool(size_t spared) {
  run *largest = free_runs_largest(&pages.warm);
  bool spare = spared && largest && largest->size < spared + 2 * os_huge_page_size();
  if (spare) free_runs_remove(&pages.warm, largest);
  run *chosen = spared ? free_runs_fit(&pages.warm, 2 * os_huge_page_size()) : NULL;
  if (!chosen) chosen = free_runs_largest(&pages.warm);
  if (spare) free_runs_add(&pages.warm, largest);
  return chosen && chosen->size >= USEFUL_RUN_BYTES ? chosen : NULL;
}

static run *scrap_to_cool(void) {
  run *chosen = free_runs_fit(&pages.warm, 2 * os_page_size() - PAGE_BYTES);
  return chosen && chosen->size < USEFUL_RUN_BYTES ? chosen : NULL;
}

static size_t cool(bool scrap, size_t spared) {
  if (pages.fixed || !pages_lock_with_records()) return 0;
  run *warm = scrap ? scrap_to_cool() : useful_run_to_cool(spared);
  run *claimed = NULL;
  if (warm) {
    claimed = pages_claim_units(warm, os_huge_page_size(), false);
    if (!claimed) claimed = pages_claim_units(warm, os_page_size(), true);
  }
  os_lock_drop(&pages.lock);
  if (!claimed) return 0;

  size_t cooled = claimed->size;
  faults_forbid_huge(claimed->base, cooled);
  if (os_discard(claimed->base, cooled)) claimed->zero_tail = cooled;
  os_lock_take(&pages.lock);
  bool ample = pages_put(claimed, RUN_COLD)->size >= UNMAPPED_BYTES_MIN;
  os_lock_drop(&pages.lock);
  if (ample) regions_unmap_cold(UNMAPPED_BYTES_MIN);
  return cooled;
}

size_t page_supply_cool(size_t spared) {
  return cool(false, spared);
}

size_t page_supply_cool_scrap(void) {
  return cool(true, 0);
}

bool page_supply_prewarm(size_t size, bool fixed) {
  // At worst, spans of two pages alternate with gaps of one.
  enum { BYTES_PER_RECORD_AT_WORST = 3 * PAGE_BYTES / 2, BYTES_PER_RECORD_USUALLY = 8 * PAGE_BYTES };
  size = round_up(size, os_page_size());
  if (!regions_grow(size)) return false;
  if (!pages_add_records(size / (fixed ? BYTES_PER_RECORD_AT_WORST : BYTES_PER_RECORD_USUALLY) + 1))
    return false;
  if (!pages_lock_with_records()) return false;
  run *claimed = claim_start(free_runs_largest(&pages.cold), size, PAGE_BYTES);
  os_lock_drop(&pages.lock);
  faults_take(claimed->base, claimed->size, PAGES_HUGE);
  page_map_populate(claimed->base, claimed->size);
  os_lock_take(&pages.lock);
  pages_put(claimed, RUN_WARM);
  pages.fixed = fixed;
  os_lock_drop(&pages.lock);
  return true;
}
