// Free runs sorted into bins by size, with a bit for each bin, so that every search takes constant time.
// The page heap's lock guards them.

#pragma once

#include "heap/run.h"

// Sixteen bins to each doubling. Up to 32 pages, every size has a bin of its own. From 124 GiB, all share
// one.
enum { BIN_BITS = 4, BINS_PER_LEVEL = 1 << BIN_BITS, LEVEL_COUNT = 22 };

// A smaller run is a scrap, which most requests cannot use.
#define USEFUL_RUN_BYTES (64 * KIB)

typedef struct {
  size_t bytes;
  size_t useful_bytes;
  uint32_t level_bits;
  uint16_t bin_bits[LEVEL_COUNT];
  run_list bins[LEVEL_COUNT * BINS_PER_LEVEL];
} free_runs;

void free_runs_add(free_runs *set, run *added);
void free_runs_remove(free_runs *set, run *removed);

// One of the smallest runs that hold `size` bytes, or NULL.
run *free_runs_fit(const free_runs *set, size_t size);

// One of the largest runs, or NULL.
run *free_runs_largest(const free_runs *set);
