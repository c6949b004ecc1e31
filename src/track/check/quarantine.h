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
  quarantine_release *release;
  size_t limit, bytes;
  held_block *ring;
  size_t capacity, oldest, count;
} quarantine;

// The blocks that one thread has freed lately. They pass on with its cache.
typedef struct {
  uint32_t count;
  volatile bool busy;  // a signal handler must keep out
  size_t bytes;
  held_block blocks[QUARANTINE_BATCH];
} quarantine_batch;

// It will hold up to `limit` bytes, in up to `capacity` blocks. False if there is no memory.
bool quarantine_start(quarantine *self, size_t limit, size_t capacity, quarantine_release *release);

// Whether a block of this size would push out too much else.
static inline bool quarantine_refuses(const quarantine *self, size_t bytes) {
  return bytes > self->limit / 2;
}

void quarantine_add_now(quarantine *self, const held_block *blocks, size_t count);
void quarantine_add_slowly(quarantine *self, void *slot, size_t bytes);

// Goes through the thread's batch, so only one quarantine in a process may be filled this way.
ALWAYS_INLINE void quarantine_add(quarantine *self, void *slot, size_t bytes) {
  enum { BATCH_BYTES_MAX = 64 * KIB };
  quarantine_batch *batch = this_thread.cache->tool;
  if (unlikely(!batch || batch->busy)) return quarantine_add_slowly(self, slot, bytes);
  batch->busy = true;
  atomic_signal_fence(memory_order_seq_cst);
  batch->blocks[batch->count++] = (held_block){slot, bytes};
  batch->bytes += bytes;
  if (unlikely(batch->count == QUARANTINE_BATCH || batch->bytes >= BATCH_BYTES_MAX)) {
    quarantine_add_now(self, batch->blocks, batch->count);
    batch->bytes = batch->count = 0;
  }
  atomic_signal_fence(memory_order_seq_cst);
  batch->busy = false;
}

// The bytes in all quarantines, which the heap counts as in use and the program does not.
size_t quarantine_total(void);

// Releases everything, when memory has run out. Gives whether there was anything.
bool quarantine_empty(quarantine *self);
