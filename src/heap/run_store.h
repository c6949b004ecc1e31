// The records of runs. They are never unmapped, so a stale pointer to one is safe to read.
// The page heap's lock guards the store.

#pragma once

#include "heap/run.h"

typedef struct {
  run *spare;  // each heads a row of `size` unused records
  size_t spare_count;
  run *slabs;  // the first record of each slab gives its extent and links to the next
} run_store;

static inline void run_store_put_row(run_store *store, run *first, size_t count) {
  first->use = RUN_SPARE;
  first->size = count;
  first->next = store->spare;
  store->spare = first;
  store->spare_count += count;
}

static inline void run_store_put(run_store *store, run *record) {
  run_store_put_row(store, record, 1);
}

// `slab` is zeroed memory.
static inline void run_store_add_slab(run_store *store, run *slab, size_t size) {
  slab->base = (char *)slab;
  slab->size = size;
  slab->next = store->slabs;
  store->slabs = slab;
  run_store_put_row(store, slab + 1, size / sizeof(run) - 1);
}

// The store is not empty.
static inline run *run_store_take(run_store *store) {
  run *first = store->spare;
  store->spare = first->next;
  store->spare_count -= first->size;
  if (first->size > 1) run_store_put_row(store, first + 1, first->size - 1);
  return first;
}
