// Threads that keep the heap busy, each freeing what the others allocated.

#pragma once

#include <stdatomic.h>

#include "case.h"

static _Atomic(uintptr_t *) shared_blocks[256];
static pthread_t traffic_threads[2];
static atomic_bool traffic_stops;

// Each block holds its own slot's number, which shows when two owners were given the same one.
static inline void swap_blocks(void) {
  for (size_t i = 0; i < LENGTH(shared_blocks); i++) {
    uintptr_t *block = malloc((size_t)16 << i % 16);
    CHECK(block, "malloc failed");
    *block = i;
    block = atomic_exchange(&shared_blocks[i], block);
    CHECK(!block || *block == i, "a live block was overwritten");
    free(block);
  }
}

static inline void *swap_until_stopped(void *unused) {
  while (!atomic_load(&traffic_stops)) swap_blocks();
  return unused;
}

static inline void start_traffic(void) {
  for (size_t i = 0; i < LENGTH(traffic_threads); i++)
    traffic_threads[i] = start_thread(swap_until_stopped, NULL);
}

static inline void stop_traffic(void) {
  atomic_store(&traffic_stops, true);
  for (size_t i = 0; i < LENGTH(traffic_threads); i++) pthread_join(traffic_threads[i], NULL);
}
