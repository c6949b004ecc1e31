#include "heap/upkeep.h"

#include "heap/cache_registry.h"
#include "heap/free_runs.h"
#include "heap/mapping.h"
#include "heap/page_heap.h"
#include "heap/page_supply.h"
#include "heap/regions.h"
#include "heap/sparse_pools.h"

// Memory goes back once it has lain free for a whole period.
enum { PERIOD_MS = 2500 };

// A burst is remembered for this many periods at least.
enum { BURST_MEMORY_PERIODS = 24 };
// A threaded process that lives this long is taken for a game, whose first burst is yet to come.
enum { YOUTH_MS = 10 };
enum { PRESSURE_CHECK_MS = 100, CENSUS_MS = 5 };
enum { DEAD_CACHES_PER_PERIOD = 256, DEAD_CACHES_PER_STEP = 4 };

#define RESERVE_BYTES_MIN (4 * MIB)

// The reserve's limit is this plus a fraction of what is in use, less what the threads have cached.
#define RESERVE_BYTES_BASE (17 * MIB)
enum { RESERVE_FRACTION = 16, BURSTS_IN_RESERVE = 8 };

// After a period with no demand, the limit is no more than this plus half of what is in use.
#define IDLE_RESERVE_BYTES (8 * MIB)

// Without a background thread nothing ages while the game is idle, so only this much is kept at first.
#define INLINE_KEEP_BYTES (16 * MIB)

// Gaps between live blocks are likely to be used again, and giving them back splits huge pages.
enum { GAP_FRACTION = 8 };

// What the game asked for in some span of time.
typedef struct {
  size_t rise, largest;
} demand;

// Whoever holds the lock does the upkeep. It is held across system calls, so allocating never waits for it.
static struct {
  os_lock lock;
  size_t floor;
  _Atomic size_t asked_to_keep;
  uint64_t period_end_ms;
  size_t least_warm;  // in this period
  size_t surplus;     // has aged, and is still to be given back
  demand recent, earlier;
  uint64_t recent_end_ms;
  uint64_t grown_up_ms;  // 0 once it has passed
  uint64_t census_due_ms;
  size_t cached;  // by threads, as far as it counts against the reserve
  uint64_t pressure_due_ms;
  size_t warm_limit;  // set by memory pressure; SIZE_MAX without
  size_t hasty;       // given back before it had aged
  size_t regret;      // of that, what was needed again
  bool demanded;      // in this period
  bool idle;          // since the last period began
  bool ran_out;       // memory is too scarce to keep out of regret
  bool waiting_pools;
  _Atomic bool waiting;
} upkeep = {.warm_limit = SIZE_MAX};

static uint64_t now_ms(void) {
  return os_now_us() / 1000;
}

void upkeep_set_floor(size_t bytes) {
  upkeep.floor = bytes;
}

void upkeep_keep_free(size_t bytes) {
  store_relaxed(&upkeep.asked_to_keep, min_size(bytes, SIZE_MAX / 2));
}

static size_t reserve_limit(const page_survey *heap) {
  size_t limit =
      min_size(RESERVE_BYTES_BASE - upkeep.cached + heap->used / RESERVE_FRACTION, upkeep.warm_limit);
  return upkeep.idle ? min_size(limit, IDLE_RESERVE_BYTES + heap->used / 2) : limit;
}

static demand remembered_demand(void) {
  return (demand){max_size(upkeep.recent.rise, upkeep.earlier.rise),
                  max_size(upkeep.recent.largest, upkeep.earlier.largest)};
}

static size_t reserve_target(const page_survey *heap) {
  return min_size(RESERVE_BYTES_MIN + BURSTS_IN_RESERVE * remembered_demand().rise, reserve_limit(heap));
}

// How much of the reserve should be in one piece, for big blocks.
static size_t contiguous_target(size_t reserve) {
  return min_size(max_size(2 * remembered_demand().largest, os_huge_page_size()), reserve / 2);
}

// The free memory that the user or the program has asked to keep.
static size_t asked_bytes(const page_survey *heap) {
  return max_size(load_relaxed(&upkeep.asked_to_keep), excess(upkeep.floor, heap->used));
}

// The warm memory that aging leaves alone.
static size_t kept_bytes(const page_survey *heap, size_t reserve) {
  return max_size(reserve + os_huge_page_size() / 2 + heap->used / GAP_FRACTION, asked_bytes(heap));
}

static void end_period(const page_survey *heap, uint64_t now, size_t kept) {
  upkeep.surplus = excess(upkeep.least_warm, kept);
  upkeep.regret = excess(upkeep.regret, upkeep.surplus);
  upkeep.least_warm = heap->warm;
  upkeep.period_end_ms = now + PERIOD_MS;
  upkeep.demanded = false;
  size_t worthwhile = max_size(os_huge_page_size() + heap->used / GAP_FRACTION, asked_bytes(heap));
  upkeep.waiting_pools = sparse_pools_sweep(worthwhile);
}

static page_survey observe(uint64_t now) {
  page_survey heap = page_heap_survey(true);
  heap.used = excess(heap.used, class_pool_hollow_bytes());
  if (!upkeep.period_end_ms) {
    upkeep.period_end_ms = now + PERIOD_MS;
    upkeep.grown_up_ms = now + YOUTH_MS;
  }
  upkeep.least_warm = min_size(upkeep.least_warm, heap.least_warm);
  if (heap.largest_rise >= MIB) upkeep.demanded = true;
  upkeep.idle = !upkeep.demanded && (upkeep.idle || now >= upkeep.period_end_ms);
  if (now >= upkeep.recent_end_ms) {
    upkeep.earlier = upkeep.recent;
    upkeep.recent = (demand){0};
    upkeep.recent_end_ms = now + (uint64_t)BURST_MEMORY_PERIODS * PERIOD_MS;
  }
  upkeep.recent.rise = max_size(upkeep.recent.rise, heap.largest_rise);
  upkeep.recent.largest = max_size(upkeep.recent.largest, heap.largest_taken);
  return heap;
}

static size_t cool_any(void) {
  size_t cooled = page_supply_cool(0);
  return cooled ? cooled : page_supply_cool_scrap();
}

static size_t excess_scraps(const page_survey *heap) {
  return excess(heap->warm - heap->useful_warm, max_size(asked_bytes(heap), MIB + heap->used / GAP_FRACTION));
}

// Gives whether it did something.
static bool release_aged(const page_survey *heap, size_t kept, size_t spared) {
  if (sparse_pools_hollow_some()) return true;
  size_t cooled = 0;
  if (upkeep.surplus && heap->useful_warm > kept) cooled = page_supply_cool(spared);
  if (upkeep.surplus && !cooled && excess_scraps(heap)) cooled = page_supply_cool_scrap();
  upkeep.surplus = cooled ? excess(upkeep.surplus, cooled) : 0;
  upkeep.least_warm = excess(upkeep.least_warm, cooled);
  return cooled;
}

// Gives whether time alone will bring more work.
static bool set_alarms(const page_survey *heap, size_t low, size_t kept, size_t high) {
  bool aging = heap->useful_warm > kept || (heap->warm > kept && excess_scraps(heap));
  page_heap_set_alarms((page_alarms){low, aging ? high : min_size(high, max_size(kept, heap->warm) + MIB)});
  return aging || upkeep.waiting_pools;
}

static void check_pressure(const page_survey *heap, uint64_t now) {
  enum { SHARE_OF_ROOM = 4 };
  if (now < upkeep.pressure_due_ms) return;
  upkeep.pressure_due_ms = now + PRESSURE_CHECK_MS;
  size_t room = os_memory_headroom();
  upkeep.warm_limit = room == SIZE_MAX ? SIZE_MAX
                      : room           ? room / SHARE_OF_ROOM + heap->warm / SHARE_OF_ROOM
                                       : 0;
  if (upkeep.warm_limit < RESERVE_BYTES_MIN) {
    cache_registry_request_drain();
    cache_registry_sweep(DEAD_CACHES_PER_PERIOD);
  }
}

static void count_cached(uint64_t now) {
  if (now < upkeep.census_due_ms) return;
  upkeep.census_due_ms = now + CENSUS_MS;
  size_t counts[CLASS_COUNT] = {0};
  size_t bytes = cache_registry_count(counts);
  for (size_class cls = 1; cls < CLASS_COUNT; cls++) bytes += counts[cls] * class_bytes(cls);
  upkeep.cached = min_size(bytes, RESERVE_BYTES_BASE - RESERVE_BYTES_MIN);
}

// Gives whether it did something.
static bool fill_reserve(const page_survey *heap, size_t target) {
  size_t huge = os_huge_page_size();
  size_t contiguous = contiguous_target(target);
  bool wanted = heap->useful_warm + huge <= target || heap->largest_warm < contiguous;
  if (!wanted || heap->warm + huge > upkeep.warm_limit) return false;
  // With time in hand, a huge page is worth any wait.
  bool urgent = heap->useful_warm < target - target / 4 || heap->largest_warm < contiguous;
  return page_supply_warm_ahead(max_size(contiguous, huge), urgent ? PAGES_LEARNING : PAGES_HUGE,
                                upkeep.warm_limit != SIZE_MAX);
}

static uint32_t step_ahead(void) {
  mapping_finish_destroys();
  uint64_t now = now_ms();
  page_survey heap = observe(now);
  check_pressure(&heap, now);
  count_cached(now);
  if (upkeep.grown_up_ms && now >= upkeep.grown_up_ms) {
    upkeep.grown_up_ms = 0;
    upkeep.earlier.rise = RESERVE_BYTES_BASE;
  }
  size_t target = reserve_target(&heap);
  size_t kept = kept_bytes(&heap, target);
  if (fill_reserve(&heap, target)) return 0;
  if (heap.warm > upkeep.warm_limit && cool_any()) return 0;
  if (now >= upkeep.period_end_ms) {
    cache_registry_sweep(DEAD_CACHES_PER_PERIOD);
    end_period(&heap, now, kept);
  }
  if (release_aged(&heap, kept, contiguous_target(target))) return 0;
  size_t low = excess(min_size(target, heap.useful_warm), os_huge_page_size());
  bool timed = set_alarms(&heap, low, kept, max_size(upkeep.warm_limit, heap.warm + MIB));
  if (upkeep.grown_up_ms) return (uint32_t)(upkeep.grown_up_ms - now);
  if (!timed) return OS_FOREVER;
  uint32_t left_ms = (uint32_t)(upkeep.period_end_ms - now);
  return upkeep.warm_limit == SIZE_MAX ? left_ms : PRESSURE_CHECK_MS;
}

uint32_t upkeep_step_ahead(void) {
  os_lock_take(&upkeep.lock);
  uint32_t sleep_ms = step_ahead();
  os_lock_drop(&upkeep.lock);
  return sleep_ms;
}

// Gives back what is over `most` at once. It is little, or as much as the one block just freed.
static void release_hastily(page_survey *heap, size_t most) {
  size_t again = min_size(heap->warmed, upkeep.hasty);
  upkeep.hasty -= again;
  if (!upkeep.ran_out) upkeep.regret += again;
  while (heap->warm > most + upkeep.regret) {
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
  release_hastily(&heap, most);
  if (now >= upkeep.period_end_ms) {
    cache_registry_sweep(DEAD_CACHES_PER_STEP);
    end_period(&heap, now, kept);
  }
  bool working = release_aged(&heap, kept, 0);
  size_t high = max_size(most + upkeep.regret, heap.warm) + os_huge_page_size();
  store_relaxed(&upkeep.waiting, set_alarms(&heap, 0, kept, high) || working);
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
  for (;;) {
    page_survey heap = page_heap_survey(false);
    if (heap.used + heap.warm <= upkeep.floor || !cool_any()) break;
    any = true;
  }
  upkeep.recent = upkeep.earlier = (demand){0};
  upkeep.hasty = upkeep.regret = 0;
  os_lock_drop(&upkeep.lock);
  return any;
}

bool upkeep_make_room(void) {
  os_lock_take(&upkeep.lock);
  cache_registry_sweep(SIZE_MAX);
  bool any = mapping_finish_destroys();
  while (page_supply_cool(0)) continue;
  while (regions_unmap_cold(USEFUL_RUN_BYTES)) any = true;
  upkeep.ran_out = true;
  upkeep.regret = 0;
  os_lock_drop(&upkeep.lock);
  return any;
}

void upkeep_visit_locks(os_lock_action *action) {
  action(&upkeep.lock);
}
