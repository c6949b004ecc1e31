// Each thread's free blocks, one stack of pointers per size class. Only the owning thread changes them.
// The blocks themselves are never touched: a free costs no cache miss, and a stale write harms no list.

#pragma once

#include "heap/class_pool.h"
#include "heap/run_cache.h"
#include "os/os.h"

typedef struct {
  void **floor;      // holds NULL, and the blocks lie above it
  uint16_t slots;    // how many the storage has, the floor included; 0 while there is none
  uint16_t bonus;    // slots that it may have beyond its class's usual number
  uint16_t spilled;  // blocks flushed since the last refill
  uint8_t flushes;   // since the last refill
  // Since the last visit of thread_cache_decay:
  uint8_t swings : 7;      // how often it ran full and then empty
  bool recently_used : 1;  // refilled or flushed
} block_stack;

typedef struct thread_cache {
  void **top[CLASS_COUNT];    // the newest block
  void **limit[CLASS_COUNT];  // the highest that `top` may go
  block_stack stacks[CLASS_COUNT];
  run_cache runs;
  pool_set *pools;
  void *tool;  // see heap_tool_equip
  unsigned thrift;
  size_t bonus_bytes_left;  // for all its stacks; none unless thread_cache_allow_bonus was called
  uint32_t slow_calls;
  uint32_t drains_seen;       // see cache_registry_request_drain
  struct thread_cache *next;  // the registry's lock guards this
  os_lifeline lifeline;
} thread_cache;

// Every stack of this cache is both empty and full, so that fast paths need no other test.
INTERNAL const thread_cache no_cache;

// Gives NULL if the stack is empty.
ALWAYS_INLINE void *thread_cache_pop(thread_cache *cache, size_class cls) {
  void **top = cache->top[cls];
  if (unlikely(!*top)) return NULL;
  cache->top[cls] = --top;
  OPAQUE(top);
  void *block = top[1];
  if (!block) __builtin_unreachable();
  return block;
}

// Gives false if the stack is full, or has the block on top already.
ALWAYS_INLINE bool thread_cache_push(thread_cache *cache, size_class cls, void *block) {
  void **top = cache->top[cls];
  OPAQUE(cls);
  if (unlikely(top == cache->limit[cls]) || unlikely(*top == block)) return false;
  top[1] = block;
  // A signal handler must not find the new top before the block.
  atomic_signal_fence(memory_order_release);
  OPAQUE(cls);
  cache->top[cls] = top + 1;
  return true;
}

// Each step of `thrift` halves what the cache may hold. NULL if there is no memory.
thread_cache *thread_cache_create(pool_set *pools, unsigned thrift);

// Lets stacks that keep running full and empty grow until they no longer do. Only for a cache that decays.
void thread_cache_allow_bonus(thread_cache *cache);

// What to do when a pop or a push has failed. A refill gives NULL if there is no memory.
void *thread_cache_refill(thread_cache *cache, size_class cls);
void thread_cache_flush(thread_cache *cache, size_class cls, void *block);

// Returns every block to its pool.
void thread_cache_drain(thread_cache *cache);

// Halves the stack of one class, picked by `turn`, if the thread has had little use for it.
void thread_cache_decay(thread_cache *cache, size_t turn);

// Any thread may ask. The answer is exact while the owner is not allocating.
size_t thread_cache_count(const thread_cache *cache, size_class cls);
size_t thread_cache_run_bytes(const thread_cache *cache);
