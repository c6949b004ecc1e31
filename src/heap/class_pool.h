// The free blocks of one size class, as a bit for each block of each span. Blocks come and go in
// batches, and come out in address order. Any thread may call.

#pragma once

#include "heap/run.h"
#include "heap/size_class.h"
#include "os/lock.h"

// The lock guards the pool and its spans.
typedef struct class_pool {
  _Alignas(CACHE_LINE_BYTES) os_lock lock;
  uint8_t sparse_sweeps;  // how many sweeps in a row have found the pool mostly free
  run_list open;          // spans with free blocks enough to be worth a visit, longest waiting first
  run_list hollow;        // the same, but their free pages have gone back to the system
  size_t capacity;        // blocks in all spans
  size_t taken;           // blocks with the program or in a thread's cache
  size_t hollow_free;     // free blocks in hollow spans
  void *tenant;           // if set, its spans are the tenant's runs, and the page map gives them no class
  uint8_t tenant_class;
} class_pool;

// Threads are spread over sets of pools, so that they share neither locks nor cache lines.
typedef struct {
  class_pool by_class[CLASS_COUNT];
} pool_set;

// The first set holds the heap's own data.
enum { OWN_POOL_SET, FIRST_THREAD_POOL_SET, THREAD_POOL_SETS = 8, POOL_SET_COUNT };
INTERNAL pool_set pool_sets[POOL_SET_COUNT];

size_t class_pool_span_blocks(size_class cls);
size_t class_pool_span_bytes(size_class cls);

// Stores up to `count` blocks, lowest address last, and gives how many. Fewer means no memory.
size_t class_pool_take(pool_set *set, size_class cls, void **blocks, size_t count);

// Returns blocks of one class to the pools that they came from, overwriting `blocks`.
void class_pool_give(size_class cls, void **blocks, size_t count);

// Stops the program if the block is free in its pool.
void class_pool_expect_taken(void *block);

// Gives the free pages of the longest waiting span back to the system. Gives false when none is left.
bool class_pool_hollow_one(class_pool *pool, size_class cls);

// The bytes that hollowing could give back, if the pool is mostly free, or else 0. Call with the lock.
static inline size_t class_pool_sparse_bytes(const class_pool *pool, size_class cls) {
  enum { FREE_PER_TAKEN = 3 };
  size_t unused = pool->capacity - pool->taken - pool->hollow_free;
  size_t bytes = unused * class_bytes(cls);
  return bytes >= 128 * KIB && unused > FREE_PER_TAKEN * pool->taken ? bytes : 0;
}

// The free bytes in all hollow spans.
size_t class_pool_hollow_bytes(void);

// Starts to record the most blocks of each class that were ever taken at once.
void class_pool_record_peaks(void);
size_t class_pool_peak(size_class cls);

void class_pool_visit_locks(os_lock_action *action);

ALWAYS_INLINE size_t index_at(uintptr_t offset, uint64_t reciprocal) {
  return (size_t)(offset * reciprocal >> 32);
}

ALWAYS_INLINE size_t block_index(const run *span, const void *block) {
  return index_at((uintptr_t)block - (uintptr_t)span->base, span->reciprocal);
}

static inline bool span_has_block_at(const run *span, size_class cls, const void *address) {
  size_t index = block_index(span, address);
  return index < span->blocks && span->base + index * class_bytes(cls) == address;
}
