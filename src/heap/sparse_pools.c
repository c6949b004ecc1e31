#include "heap/sparse_pools.h"

#include "heap/class_pool.h"

// A pool is marked when it turns sparse, and is ready after two more sweeps: a whole period.
enum { READY_SWEEPS = 3, SPANS_PER_STEP = 4, POOL_COUNT = POOL_SET_COUNT * CLASS_COUNT };

static size_t pools_left;  // those below this index are still to be hollowed

static class_pool *pool_at(size_t index) {
  return &pool_sets[index / CLASS_COUNT].by_class[index % CLASS_COUNT];
}

bool sparse_pools_sweep(size_t worthwhile) {
  size_t sparse = 0;
  size_t ready = 0;
  for (size_t index = 0; index < POOL_COUNT; index++) {
    class_pool *pool = pool_at(index);
    os_lock_take(&pool->lock);
    size_t bytes = class_pool_sparse_bytes(pool, index % CLASS_COUNT);
    pool->sparse_sweeps = bytes ? (uint8_t)min_size(pool->sparse_sweeps + 1U, READY_SWEEPS) : 0;
    sparse += bytes;
    if (pool->sparse_sweeps == READY_SWEEPS) ready += bytes;
    os_lock_drop(&pool->lock);
  }
  if (ready >= worthwhile) pools_left = POOL_COUNT;
  return sparse >= worthwhile;
}

static bool is_ready(class_pool *pool) {
  os_lock_take(&pool->lock);
  bool ready = pool->sparse_sweeps == READY_SWEEPS;
  os_lock_drop(&pool->lock);
  return ready;
}

bool sparse_pools_hollow_some(void) {
  for (; pools_left; pools_left--) {
    size_t index = pools_left - 1;
    if (!is_ready(pool_at(index))) continue;
    size_t spans = 0;
    while (spans < SPANS_PER_STEP && class_pool_hollow_one(pool_at(index), index % CLASS_COUNT)) spans++;
    if (spans == SPANS_PER_STEP) return true;
  }
  return false;
}

static size_t spans_at_most(class_pool *pool, size_class cls) {
  enum { SPAN_BYTES_MIN = SPAN_BLOCKS_MAX * MIN_ALIGNMENT };
  os_lock_take(&pool->lock);
  size_t bytes = pool->capacity * class_bytes(cls);
  os_lock_drop(&pool->lock);
  return bytes / SPAN_BYTES_MIN;
}

bool sparse_pools_hollow_all(void) {
  bool any = false;
  for (size_t index = 0; index < POOL_COUNT; index++) {
    // The bound keeps it from chasing threads that open more spans.
    size_t spans = spans_at_most(pool_at(index), index % CLASS_COUNT);
    while (spans-- && class_pool_hollow_one(pool_at(index), index % CLASS_COUNT)) any = true;
  }
  return any;
}
