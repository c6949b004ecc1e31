// Delays the reuse of freed blocks: each waits until a set number of bytes has been freed after it.
// Any thread may call.

#pragma once

#include "heap/heap.h"

enum { QUARANTINE_BATCH = 64 };

typedef struct {
  void *slot;
  size_t bytes;
} held_block;

// Takes blocks whose wait is over. No lock is held.
typedef void quarantine_release(const held_block *blocks, size_t count);

// The heap's tool lock guards it.
typedef struct {
  size_t limit, bytes;
  held_block *ring;
  size_t capacity, oldest, count;
} quarantine;

// The blocks that one thread has freed lately. They pass on with its cache.
typedef struct {
  uint32_t count, number;
  volatile bool busy;  // a signal handler must keep out
  size_t bytes;
  held_block blocks[QUARANTINE_BATCH];
} quarantine_batch;

// Small blocks cannot wait long at no cost: all that they wait for passes through the processor's cache.
// So big ones queue apart, and longer. Written at start.
INTERNAL quarantine short_wait, long_wait;

// With `vary`, a share of the small blocks get the long wait. False if there is no memory.
bool quarantines_start(size_t limit, bool vary, quarantine_release *releaser);

// Starts a further queue as long as `long_wait`, for blocks of at least `least_bytes`.
bool quarantine_start_long(quarantine *self, size_t least_bytes);

// Whether a block of this size would push too much else out of a long wait.
static inline bool quarantine_refuses(size_t bytes) {
  return bytes > long_wait.limit / 2;
}

void quarantine_add_now(quarantine *self, const held_block *blocks, size_t count);
void quarantine_add_batch(quarantine_batch *batch);
void quarantine_add_slowly(void *slot, size_t bytes);

ALWAYS_INLINE void quarantine_add_small(void *slot, size_t bytes) {
  enum { BATCH_BYTES_MAX = 64 * KIB };
  quarantine_batch *batch = this_thread.cache->tool;
  if (unlikely(!batch || batch->busy)) return quarantine_add_slowly(slot, bytes);
  batch->busy = true;
  atomic_signal_fence(memory_order_seq_cst);
  batch->blocks[batch->count++] = (held_block){slot, bytes};
  batch->bytes += bytes;
  if (unlikely(batch->count == QUARANTINE_BATCH || batch->bytes >= BATCH_BYTES_MAX)) {
    quarantine_add_batch(batch);
  }
  atomic_signal_fence(memory_order_seq_cst);
  batch->busy = false;
}

// The bytes in all quarantines, which the heap counts as in use and the program does not.
size_t quarantine_total(void);

// Releases everything, when memory has run out. Gives whether there was anything.
bool quarantine_empty(quarantine *self);
bool quarantines_empty(void);
