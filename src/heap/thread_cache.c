#include "heap/thread_cache.h"

#include <string.h>

#include "heap/page_map.h"
#include "heap/page_supply.h"
#include "os/message.h"

// A stack starts small and doubles with each trip to the pool, up to these limits. One of big blocks may
// go on to FIRST_SLOTS once it swings: runs both empty and full.
enum { FIRST_SLOTS = 16, USUAL_SLOTS_MAX = 512, USUAL_SLOTS_MIN = 4, USUAL_BYTES_MAX = 64 * KIB };

// A stack that swings this often gets room for its whole swing, if that fits. It loses the room in a longer
// run of frees, whose last blocks would pin the pages of all.
enum { SWINGS_FOR_BONUS = 4, BONUS_FLUSHES_MAX = 4 };
enum { STACK_SLOTS_MAX = SMALL_SIZE_MAX / sizeof(uint64_t), BONUS_BYTES = 4 * MIB };

// A thread that only frees is unloading something. If the blocks are scattered, each one that it keeps
// will pin a page.
enum { UNLOADING_FLUSHES = 16, UNLOADING_SLOTS = 16 };

static void *const closed_floor[1];
#define CLOSED ((void **)closed_floor)

const thread_cache no_cache = {.top = {[0 ... CLASS_COUNT - 1] = CLOSED},
                               .limit = {[0 ... CLASS_COUNT - 1] = CLOSED}};

static void *take_own(size_t bytes) {
  void *block = NULL;
  class_pool_take(&pool_sets[OWN_POOL_SET], class_of_bytes(bytes), &block, 1);
  return block;
}

static void set_stack(thread_cache *cache, size_class cls, void **floor, size_t count, size_t capacity) {
  cache->stacks[cls].floor = floor;
  cache->top[cls] = floor + count;
  cache->limit[cls] = floor + capacity;
}

thread_cache *thread_cache_create(pool_set *pools, unsigned thrift) {
  thread_cache *cache = take_own(sizeof *cache);
  if (!cache) return NULL;
  memset(cache, 0, sizeof *cache);
  cache->pools = pools;
  cache->thrift = thrift;
  cache->runs.most = RUN_CACHE_BYTES_MAX >> 2 * thrift;
  for (size_class cls = 0; cls < CLASS_COUNT; cls++) set_stack(cache, cls, CLOSED, 0, 0);
  return cache;
}

// Statistics race with the owner, and put up with a stale answer: atomics would cost each fast path an
// instruction.
__attribute__((no_sanitize("thread"))) size_t thread_cache_count(const thread_cache *cache, size_class cls) {
  uintptr_t floor = (uintptr_t)cache->stacks[cls].floor;
  size_t count = ((uintptr_t)cache->top[cls] - floor) / sizeof(void *);
  return count < STACK_SLOTS_MAX ? count : 0;
}

__attribute__((no_sanitize("thread"))) size_t thread_cache_run_bytes(const thread_cache *cache) {
  return cache->runs.bytes;
}

static size_t capacity_of(const thread_cache *cache, size_class cls) {
  return (size_t)(cache->limit[cls] - cache->stacks[cls].floor);
}

static size_t usual_slots(const thread_cache *cache, size_class cls) {
  size_t fitting = (size_t)USUAL_BYTES_MAX >> (floor_log2(class_bytes(cls) - 1) + 1 + cache->thrift);
  return min_size(max_size(fitting, cache->thrift ? 2 : USUAL_SLOTS_MIN), USUAL_SLOTS_MAX);
}

static size_t swinging_slots(const thread_cache *cache, size_class cls) {
  return max_size(usual_slots(cache, cls), (size_t)FIRST_SLOTS >> cache->thrift) + cache->stacks[cls].bonus;
}

void thread_cache_allow_bonus(thread_cache *cache) {
  cache->bonus_bytes_left = (size_t)BONUS_BYTES >> cache->thrift;
}

// The stack must hold no more than its new limit allows.
static void set_bonus(thread_cache *cache, size_class cls, size_t slots) {
  block_stack *stack = &cache->stacks[cls];
  cache->bonus_bytes_left += (stack->bonus - slots) * class_bytes(cls);
  stack->bonus = (uint16_t)slots;
  cache->limit[cls] = stack->floor + min_size(capacity_of(cache, cls), swinging_slots(cache, cls) - 1);
}

static void note_swing(thread_cache *cache, size_class cls) {
  block_stack *stack = &cache->stacks[cls];
  size_t more = stack->spilled;
  stack->spilled = 0;
  if (++stack->swings < SWINGS_FOR_BONUS) return;
  stack->swings = 0;
  // Under a budget, what one thread holds may be what another lacks.
  if (page_supply_is_fixed()) return;
  if (swinging_slots(cache, cls) + more <= STACK_SLOTS_MAX &&
      more * class_bytes(cls) <= cache->bonus_bytes_left)
    set_bonus(cache, cls, stack->bonus + more);
}

// Keeps the old storage if there is no memory for new.
static void enlarge_storage(thread_cache *cache, size_class cls, size_t slots) {
  block_stack *stack = &cache->stacks[cls];
  void **floor = take_own(slots * sizeof *floor);
  if (!floor) return;
  void *old = stack->floor;
  size_t count = thread_cache_count(cache, cls);
  memcpy(floor, old, (count + 1) * sizeof *floor);
  set_stack(cache, cls, floor, count, count);
  if (stack->slots) class_pool_give(class_of_bytes(stack->slots * sizeof *floor), &old, 1);
  stack->slots = (uint16_t)slots;
}

static void widen(thread_cache *cache, size_class cls) {
  block_stack *stack = &cache->stacks[cls];
  stack->recently_used = true;
  size_t usual = usual_slots(cache, cls);
  size_t most = stack->bonus || stack->flushes == 1 ? swinging_slots(cache, cls) : usual;
  size_t slots = capacity_of(cache, cls) + 1;
  if (likely(slots >= most)) return;
  slots = min_size(max_size(2 * slots, usual / (USUAL_SLOTS_MAX / FIRST_SLOTS)), most);
  if (slots > stack->slots) enlarge_storage(cache, cls, slots > FIRST_SLOTS ? most : FIRST_SLOTS);
  if (slots <= stack->slots) cache->limit[cls] = stack->floor + slots - 1;
}

void *thread_cache_refill(thread_cache *cache, size_class cls) {
  block_stack *stack = &cache->stacks[cls];
  if (stack->spilled) note_swing(cache, cls);
  stack->flushes = 0;
  widen(cache, cls);
  size_t batch = min_size(capacity_of(cache, cls) + 1, usual_slots(cache, cls)) / 2;
  size_t count = class_pool_take(cache->pools, cls, stack->floor + 1, batch);
  cache->top[cls] = stack->floor + count;
  return thread_cache_pop(cache, cls);
}

// Returns the oldest blocks, keeping `kept`.
static void trim_stack(thread_cache *cache, size_class cls, size_t kept) {
  void **floor = cache->stacks[cls].floor;
  size_t leaving = excess(thread_cache_count(cache, cls), kept);
  if (!leaving) return;
  class_pool_give(cls, floor + 1, leaving);
  memmove(floor + 1, floor + 1 + leaving, kept * sizeof *floor);
  cache->top[cls] = floor + kept;
}

static void spill(thread_cache *cache, size_class cls, size_t kept) {
  block_stack *stack = &cache->stacks[cls];
  bool loses_bonus = stack->bonus && stack->flushes > BONUS_FLUSHES_MAX;
  if (loses_bonus) kept = 0;
  stack->spilled =
      (uint16_t)min_size(stack->spilled + excess(thread_cache_count(cache, cls), kept), UINT16_MAX);
  trim_stack(cache, cls, kept);
  if (loses_bonus) set_bonus(cache, cls, 0);
}

static bool is_scattered(const thread_cache *cache, size_class cls, const void *block) {
  enum { COMPARED = 3 };
  if (thread_cache_count(cache, cls) < COMPARED) return false;
  for (size_t i = 0; i < COMPARED; i++) {
    if (page_map_span(*(cache->top[cls] - i)) == page_map_span(block)) return false;
  }
  return true;
}

void thread_cache_flush(thread_cache *cache, size_class cls, void *block) {
  block_stack *stack = &cache->stacks[cls];
  if (unlikely(*cache->top[cls] == block)) abort_on_misuse("double free", block);
  if (unlikely(!capacity_of(cache, cls))) {
    // A new thread's first free is often its share of a batch that other threads are writing beside.
    if (!stack->flushes++) {
      class_pool_give(cls, &block, 1);
      return;
    }
    class_pool_expect_taken(block);
  }
  size_t capacity = capacity_of(cache, cls);
  bool unloading = stack->flushes == UNLOADING_FLUSHES;
  if (!unloading) stack->flushes++;
  if (unloading && is_scattered(cache, cls, block)) {
    spill(cache, cls, 0);
    cache->limit[cls] = stack->floor + min_size(capacity, UNLOADING_SLOTS - 1);
  } else {
    widen(cache, cls);
    if (capacity_of(cache, cls) == capacity) spill(cache, cls, unloading ? 0 : capacity / 2);
  }
  if (unlikely(!thread_cache_push(cache, cls, block))) class_pool_give(cls, &block, 1);
}

static void close_stack(thread_cache *cache, size_class cls) {
  trim_stack(cache, cls, 0);
  cache->limit[cls] = cache->stacks[cls].floor;
  cache->stacks[cls].flushes = 0;
  set_bonus(cache, cls, 0);
}

void thread_cache_drain(thread_cache *cache) {
  for (size_class cls = 1; cls < CLASS_COUNT; cls++) close_stack(cache, cls);
  run_cache_drain(&cache->runs);
}

void thread_cache_decay(thread_cache *cache, size_t turn) {
  size_class cls = turn % CLASS_COUNT;
  block_stack *stack = &cache->stacks[cls];
  if (!stack->recently_used) {
    trim_stack(cache, cls, thread_cache_count(cache, cls) / 2);
    if (capacity_of(cache, cls) > 1) cache->limit[cls] = stack->floor + capacity_of(cache, cls) / 2;
    if (stack->bonus) set_bonus(cache, cls, stack->bonus / 2U);
  }
  stack->swings = 0;
  stack->recently_used = false;
  run_cache_decay(&cache->runs, turn);
}
