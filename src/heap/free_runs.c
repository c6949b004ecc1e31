#include "heap/free_runs.h"

enum { LAST_BIN = LEVEL_COUNT * BINS_PER_LEVEL - 1 };

static size_t bin_of(size_t size) {
  size_t pages = size / PAGE_BYTES;
  size_t shift = floor_log2(pages | BINS_PER_LEVEL) - BIN_BITS;
  return min_size((shift << BIN_BITS) + (pages >> shift), LAST_BIN);
}

static size_t useful_bytes(const run *pages) {
  return pages->size >= USEFUL_RUN_BYTES ? pages->size : 0;
}

void free_runs_add(free_runs *set, run *added) {
  size_t bin = bin_of(added->size);
  run_list_prepend(&set->bins[bin], added);
  set->bin_bits[bin / BINS_PER_LEVEL] |= (uint16_t)(1U << bin % BINS_PER_LEVEL);
  set->level_bits |= 1U << bin / BINS_PER_LEVEL;
  set->bytes += added->size;
  set->useful_bytes += useful_bytes(added);
}

void free_runs_remove(free_runs *set, run *removed) {
  size_t bin = bin_of(removed->size);
  size_t level = bin / BINS_PER_LEVEL;
  run_list_remove(&set->bins[bin], removed);
  set->bytes -= removed->size;
  set->useful_bytes -= useful_bytes(removed);
  if (set->bins[bin]) return;
  set->bin_bits[level] &= (uint16_t) ~(1U << bin % BINS_PER_LEVEL);
  if (!set->bin_bits[level]) set->level_bits &= ~(1U << level);
}

run *free_runs_fit(const free_runs *set, size_t size) {
  size_t bin = bin_of(size);
  // The request's own bin may hold smaller runs, so only its newest is tried.
  run *newest = set->bins[bin];
  if (newest && newest->size >= size) return newest;
  size_t level = bin / BINS_PER_LEVEL;
  uint32_t larger = set->bin_bits[level] & ~1U << bin % BINS_PER_LEVEL;
  if (!larger) {
    uint32_t levels = set->level_bits & ~1U << level;
    if (!levels) return NULL;
    level = (size_t)__builtin_ctz(levels);
    larger = set->bin_bits[level];
  }
  return set->bins[level * BINS_PER_LEVEL + (size_t)__builtin_ctz(larger)];
}

run *free_runs_largest(const free_runs *set) {
  if (!set->level_bits) return NULL;
  size_t level = floor_log2(set->level_bits);
  return set->bins[level * BINS_PER_LEVEL + floor_log2(set->bin_bits[level])];
}
