#include "heap/upkeep.h"

#include "heap/cache_registry.h"
#include "heap/free_runs.h"
#include "heap/mapping.h"
#include "heap/page_supply.h"
#include "heap/regions.h"
#include "heap/reserve.h"
#include "heap/sparse_pools.h"

// Memory goes back once it has lain free for a whole period.
enum { PERIOD_MS = 2500 };
enum { DEAD_CACHES_PER_PERIOD = 1024, DEAD_CACHES_PER_STEP = 4 };

// Nothing announces a thread's end, so caches that hold more than this are looked at in every period.
#define WATCHED_CACHE_BYTES (6 * MIB)

// Without a background thread nothing ages while the game is idle, so only this much is kept at first.
#define INLINE_KEEP_BYTES (16 * MIB)

// For this long after address space ran out, nothing is kept out of regret.
enum { SCARCITY_MS = 10000 };

// Gaps between live blocks are likely to be used again, and giving them back splits huge pages.
enum { GAP_FRACTION = 8 };

// Holes keep warm runs from merging, so each hasty release that is regretted leads to more. Regret learns
// fast.
enum { REGRET_FACTOR = 8, PEAK_FRACTION = 2 };

// Whoever holds the lock does the upkeep. It is held across system calls, so allocating waits for it only
// when memory has run out.
static struct {
  os_lock lock;
  size_t floor;
  _Atomic size_t asked_to_keep;
  uint64_t period_end_ms;
  size_t least_warm;  // in this period
  bool demanded;      // in this period
  bool idle;          // since the last period began
  size_t surplus;     // has aged, and is still to be given back
  bool waiting_pools;
  bool was_scarce;
  size_t hasty;   // given back before it had aged
  size_t regret;  // kept, since some of that was needed again
  size_t peak_used;
  uint64_t scarce_until_ms;
  _Atomic bool waiting;
} upkeep;

static uint64_t now_ms(void) {
  return os_now_us() / 1000;
}

_Atomic bool upkeep_met_pressure;

void upkeep_set_floor(size_t bytes) {
  upkeep.floor = bytes;
}

void upkeep_keep_free(size_t bytes) {
  store_relaxed(&upkeep.asked_to_keep, min_size(bytes, SIZE_MAX / 2));
}

// The free memory that the user or the program has asked to keep.
static size_t asked_bytes(const page_survey *heap) {
  return max_size(load_relaxed(&upkeep.asked_to_keep), excess(upkeep.floor, heap->used));
}

// The free memory that aging leaves alone, beyond `reserve`.
static size_t kept_bytes(const page_survey *heap, size_t reserve) {
  return max_size(reserve + MIB + heap->used / GAP_FRACTION, asked_bytes(heap));
}

static bool has_excess_scraps(const page_survey *heap) {
  return heap->warm - heap->useful_warm > kept_bytes(heap, 0);
}

static page_survey observe(uint64_t now) {
  page_survey heap = page_heap_survey(true);
  heap.used = excess(heap.used, heap.unbacked + class_pool_hollow_bytes());
  if (!upkeep.period_end_ms) upkeep.period_end_ms = now + PERIOD_MS;
  upkeep.least_warm = min_size(upkeep.least_warm, heap.least_warm);
  if (heap.largest_rise >= MIB) upkeep.demanded = true;
  upkeep.idle = !upkeep.demanded && (upkeep.idle || now >= upkeep.period_end_ms);
  return heap;
}

static void end_period(const page_survey *heap, uint64_t now, size_t kept) {
  upkeep.surplus = excess(upkeep.least_warm, kept);
  upkeep.regret = excess(upkeep.regret, upkeep.surplus);
  upkeep.least_warm = heap->warm;
  upkeep.period_end_ms = now + PERIOD_MS;
  upkeep.demanded = false;
  upkeep.waiting_pools = sparse_pools_sweep(kept_bytes(heap, MIB));
}

static size_t cool_any(void) {
  size_t cooled = page_supply_cool(0);
  return cooled ? cooled : page_supply_cool_scrap();
}

// Gives back up to `bytes` and says how much. The bound keeps it from chasing threads that warm more.
static size_t cool_up_to(size_t bytes) {
  size_t total = 0;
  for (size_t cooled = 1; cooled && total < bytes; total += cooled) cooled = cool_any();
  return total;
}

// Gives whether it did something.
static bool release_aged(const page_survey *heap, size_t kept, size_t spared) {
  if (sparse_pools_hollow_some()) return true;
  size_t cooled = 0;
  if (upkeep.surplus && heap->useful_warm > kept) cooled = page_supply_cool(spared);
  if (upkeep.surplus && !cooled && has_excess_scraps(heap)) cooled = page_supply_cool_scrap();
  upkeep.surplus = cooled ? excess(upkeep.surplus, cooled) : 0;
  upkeep.least_warm = excess(upkeep.least_warm, cooled);
  return cooled;
}

static bool is_aging(const page_survey *heap, size_t kept) {
  return heap->useful_warm > kept || (heap->warm > kept && has_excess_scraps(heap));
}

// Gives how long to sleep.
static uint32_t prepare_to_sleep(const page_survey *heap, const reserve_plan *plan, uint64_t now) {
  size_t kept = kept_bytes(heap, plan->bytes);
  bool aging = is_aging(heap, kept);
  page_alarms alarms = {
      .useful_warm_below = excess(min_size(plan->bytes, heap->useful_warm), os_huge_page_size()),
      .warm_above = max_size(aging ? plan->warm_limit : min_size(kept, plan->warm_limit), heap->warm + MIB),
  };
  if (!page_heap_set_alarms(alarms)) return 0;
  if (plan->review_ms) return (uint32_t)(plan->review_ms - now);
  if (!aging && !upkeep.waiting_pools && plan->cached <= WATCHED_CACHE_BYTES) return OS_FOREVER;
  return plan->warm_limit == SIZE_MAX ? (uint32_t)(upkeep.period_end_ms - now) : PRESSURE_CHECK_MS;
}

static uint32_t step_ahead(void) {
  mapping_finish_destroys();
  uint64_t now = now_ms();
  page_survey heap = observe(now);
  reserve_plan plan = reserve_make_plan(&heap, now, upkeep.idle);
  if (plan.scarce && !upkeep.was_scarce) store_relaxed(&upkeep_met_pressure, true);
  upkeep.was_scarce = plan.scarce;
  size_t kept = kept_bytes(&heap, plan.bytes);
  if (reserve_fill(&heap, &plan)) return 0;
  if (heap.warm > plan.warm_limit && cool_any()) return 0;
  if (plan.scarce) cache_registry_request_drain();
  if (plan.scarce || now >= upkeep.period_end_ms) cache_registry_sweep(DEAD_CACHES_PER_PERIOD);
  if (now >= upkeep.period_end_ms) end_period(&heap, now, kept);
  if (release_aged(&heap, kept, plan.contiguous)) return 0;
  return prepare_to_sleep(&heap, &plan, now);
}

uint32_t upkeep_step_ahead(void) {
  os_lock_take(&upkeep.lock);
  uint32_t sleep_ms = step_ahead();
  os_lock_drop(&upkeep.lock);
  return sleep_ms;
}

// Gives back what is over `most` at once. It is little, or as much as the one block just freed.
static void release_hastily(page_survey *heap, size_t most, uint64_t now) {
  size_t again = min_size(heap->warmed, upkeep.hasty);
  upkeep.hasty -= again;
  // Regret may fill the valleys between peaks, but not raise a peak by much.
  upkeep.peak_used = max_size(upkeep.peak_used, heap->used);
  size_t ceiling = INLINE_KEEP_BYTES + upkeep.peak_used + upkeep.peak_used / PEAK_FRACTION;
  // More than today's swings can use would only hold on to a later, larger load.
  size_t useful = excess(ceiling, most + upkeep.regret);
  if (now >= upkeep.scarce_until_ms) upkeep.regret += REGRET_FACTOR * min_size(again, useful / REGRET_FACTOR);
  while (heap->warm > max_size(asked_bytes(heap), min_size(most + upkeep.regret, ceiling - heap->used))) {
    size_t cooled = page_supply_cool(0);
    if (!cooled) break;
    heap->warm -= min_size(cooled, heap->warm);
    upkeep.hasty += cooled;
  }
}

void upkeep_step_inline(void) {
  if (page_supply_is_fixed() || !os_lock_try(&upkeep.lock)) return;
  mapping_finish_destroys();
  uint64_t now = now_ms();
  page_survey heap = observe(now);
  size_t kept = kept_bytes(&heap, 0);
  size_t most = kept_bytes(&heap, INLINE_KEEP_BYTES);
  release_hastily(&heap, most, now);
  if (now >= upkeep.period_end_ms) {
    cache_registry_sweep(DEAD_CACHES_PER_STEP);
    end_period(&heap, now, kept);
  }
  bool working = release_aged(&heap, kept, 0);
  bool aging = is_aging(&heap, kept);
  size_t level = max_size(aging ? most + upkeep.regret : kept, heap.warm);
  bool quiet = page_heap_set_alarms((page_alarms){.warm_above = level + os_huge_page_size()});
  store_relaxed(&upkeep.waiting, working || aging || upkeep.waiting_pools || !quiet);
  os_lock_drop(&upkeep.lock);
}

bool upkeep_is_waiting(void) {
  return load_relaxed(&upkeep.waiting);
}

bool upkeep_trim(void) {
  cache_registry_request_drain();
  os_lock_take(&upkeep.lock);
  cache_registry_sweep(SIZE_MAX);
  bool any = mapping_finish_destroys();
  if (!page_supply_is_fixed()) any |= sparse_pools_hollow_all();
  page_survey heap = page_heap_survey(false);
  any |= cool_up_to(excess(heap.warm, excess(upkeep.floor, heap.used))) > 0;
  reserve_forget_demand();
  upkeep.hasty = upkeep.regret = 0;
  os_lock_drop(&upkeep.lock);
  return any;
}

// Whether the system would grant `bytes` if the whole heap were given back first.
static bool could_fit(size_t bytes) {
  size_t lacking = round_up(excess(bytes, page_heap_survey(false).mapped), os_page_size());
  void *trial = lacking ? os_map(NULL, lacking) : NULL;
  if (trial) os_unmap(trial, lacking);
  return trial || !lacking;
}

void upkeep_make_room(size_t bytes) {
  os_lock_take(&upkeep.lock);
  mapping_finish_destroys();
  if (page_supply_is_fixed() || could_fit(bytes)) {
    cache_registry_sweep(SIZE_MAX);
    page_survey heap = page_heap_survey(false);
    cool_up_to(heap.useful_warm);
    size_t runs_at_most = heap.mapped / USEFUL_RUN_BYTES;
    while (runs_at_most-- && regions_unmap_cold(USEFUL_RUN_BYTES)) continue;
    if (!page_supply_is_fixed()) upkeep.scarce_until_ms = now_ms() + SCARCITY_MS;
    upkeep.regret = 0;
  }
  os_lock_drop(&upkeep.lock);
}

void upkeep_visit_locks(os_lock_action *action) {
  action(&upkeep.lock);
}
