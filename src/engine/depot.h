// Passes free tickets between threads in batches, with no lock. A batch travels in a crate, and full and
// empty crates each lie on a stack. A stack's head counts its changes, so that a thread which slept while
// the same crate came back on top cannot mistake the stack for unchanged. tests/engine/depot.pml models this.

#pragma once

#include "engine/allocator.h"

enum { DEPOT_SHELVES = 32 };

typedef struct {
  size_t batch;
  size_t crate_count;
  char *shelves[DEPOT_SHELVES];  // shelf n holds the crates from 2^n on, which never move

  // The number of changes, and below it the top crate's number, or 0.
  _Alignas(CACHE_LINE_BYTES) _Atomic uint64_t full;
  _Atomic uint64_t empty;
} depot;

// Adds crates until there are enough for `tickets`, so that a put never lacks one. One thread at a time may
// call. False if there is no memory.
bool depot_reserve(depot *self, size_t tickets);

// Each moves one batch. Any thread may call.
void depot_put(depot *self, ph_ticket_ *const *tickets);
bool depot_get(depot *self, ph_ticket_ **tickets);

// Goes up with each put and get. The acquire pairs with the release of a put.
static inline size_t depot_changes(const depot *self) {
  return (size_t)(atomic_load_explicit(&self->full, memory_order_acquire) >> 32);
}

void depot_finish(depot *self);
