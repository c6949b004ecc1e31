// A thread's recently freed medium blocks, so that churning them takes no lock. Only the owning thread
// changes it.

#pragma once

#include "heap/run.h"
#include "heap/size_class.h"

#define CACHED_RUN_BYTES_MAX MIB
#define RUN_CACHE_BYTES_MAX (4 * MIB)

// The size classes go on past the small ones, and each is a bin.
enum { RUN_CACHE_BINS = 5 << STEP_BITS };

typedef struct {
  run *bins[RUN_CACHE_BINS];  // newest first
  size_t bytes;
  size_t limit;  // grows while blocks are turned away and then wanted
  size_t most;   // that the limit may grow to
  size_t turned_away;
  uint64_t used_bins;  // a bit for each, since the last visit of run_cache_decay
} run_cache;

// A block of `size` bytes or up to a quarter more, or NULL.
run *run_cache_take(run_cache *cache, size_t size);

// Gives false if the block is not kept.
bool run_cache_put(run_cache *cache, run *block);

void run_cache_drain(run_cache *cache);

// Empties one bin, picked by `turn`, if the thread has had no use for it.
void run_cache_decay(run_cache *cache, size_t turn);
