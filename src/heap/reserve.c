#include "heap/reserve.h"

#include "heap/cache_registry.h"
#include "heap/page_supply.h"

#define RESERVE_BYTES_MIN (4 * MIB)

// The limit is this plus a fraction of what is in use, less what the threads have cached.
#define RESERVE_BYTES_BASE (17 * MIB)
enum { RESERVE_FRACTION = 16, BURSTS_IN_RESERVE = 8 };

// For an idle game, the limit is no more than this plus half of what is in use.
#define IDLE_RESERVE_BYTES (8 * MIB)

enum { BURST_MEMORY_MS = 60000, CENSUS_MS = 5 };

// A threaded process that lives this long is taken for a game, whose first burst is yet to come.
enum { YOUTH_MS = 10 };

// What the game asked for in some span of time.
typedef struct {
  size_t rise, largest;
} demand;

static struct {
  demand recent, earlier;
  uint64_t recent_end_ms;
  uint64_t grown_up_ms;  // 0 once it has passed
  uint64_t census_due_ms, pressure_due_ms;
  size_t cached, warm_limit;
  size_t overdrawn;  // faulted beyond the plan for a long run that has not come about
} reserve;

static demand learn_demand(const page_survey *heap, uint64_t now) {
  if (!reserve.recent_end_ms) reserve.grown_up_ms = now + YOUTH_MS;
  if (now >= reserve.recent_end_ms) {
    reserve.earlier = reserve.recent;
    reserve.recent = (demand){0};
    reserve.recent_end_ms = now + BURST_MEMORY_MS;
  }
  if (reserve.grown_up_ms && now >= reserve.grown_up_ms) {
    reserve.grown_up_ms = 0;
    reserve.earlier.rise = RESERVE_BYTES_BASE;
  }
  reserve.recent.rise =
      max_size(reserve.recent.rise, min_size(heap->largest_rise, SIZE_MAX / 2 / BURSTS_IN_RESERVE));
  reserve.recent.largest = max_size(reserve.recent.largest, heap->largest_taken);
  return (demand){max_size(reserve.recent.rise, reserve.earlier.rise),
                  max_size(reserve.recent.largest, reserve.earlier.largest)};
}

void reserve_forget_demand(void) {
  reserve.recent = reserve.earlier = (demand){0};
}

static void check_pressure(const page_survey *heap, uint64_t now) {
  enum { SHARE_OF_ROOM = 16 };
  if (now < reserve.pressure_due_ms) return;
  reserve.pressure_due_ms = now + PRESSURE_CHECK_MS;
  size_t room = os_memory_headroom();
  reserve.warm_limit = room == SIZE_MAX || !room ? room : room / SHARE_OF_ROOM + heap->warm / SHARE_OF_ROOM;
}

static void count_cached(uint64_t now) {
  if (now < reserve.census_due_ms) return;
  reserve.census_due_ms = now + CENSUS_MS;
  size_t counts[CLASS_COUNT] = {0};
  reserve.cached = cache_registry_count(counts);
  for (size_class cls = 1; cls < CLASS_COUNT; cls++) reserve.cached += counts[cls] * class_bytes(cls);
}

reserve_plan reserve_make_plan(const page_survey *heap, uint64_t now_ms, bool idle) {
  demand seen = learn_demand(heap, now_ms);
  check_pressure(heap, now_ms);
  count_cached(now_ms);
  size_t limit =
      max_size(excess(RESERVE_BYTES_BASE, reserve.cached), RESERVE_BYTES_MIN) + heap->used / RESERVE_FRACTION;
  if (idle) limit = min_size(limit, IDLE_RESERVE_BYTES + heap->used / 2);
  size_t bytes =
      min_size(RESERVE_BYTES_MIN + BURSTS_IN_RESERVE * seen.rise, min_size(limit, reserve.warm_limit));
  return (reserve_plan){
      .bytes = bytes,
      .contiguous = min_size(max_size(2 * seen.largest, os_huge_page_size()), bytes / 2),
      .warm_limit = reserve.warm_limit,
      .scarce = reserve.warm_limit < RESERVE_BYTES_MIN,
      .cached = reserve.cached,
      .review_ms = reserve.grown_up_ms,
  };
}

// Blocks that are taken cold can get in the way of a long run time and again, so the tries are counted.
static bool may_overdraw(const page_survey *heap, const reserve_plan *plan) {
  bool broken_up = heap->largest_warm < plan->contiguous;
  if (!broken_up || heap->warmed) reserve.overdrawn = 0;
  return broken_up && reserve.overdrawn < 2 * plan->contiguous + os_huge_page_size();
}

bool reserve_fill(const page_survey *heap, const reserve_plan *plan) {
  size_t huge = os_huge_page_size();
  bool is_full = heap->useful_warm + huge > plan->bytes;
  if ((!may_overdraw(heap, plan) && is_full) || heap->warm + huge > plan->warm_limit) return false;
  if (is_full) reserve.overdrawn += huge;
  return page_supply_warm_ahead(max_size(plan->contiguous, huge), plan->warm_limit != SIZE_MAX);
}
