#include "capture/frame_times.h"

static unsigned bucket_of(uint64_t ns) {
  if (ns >> FRAME_TIME_BITS) return FRAME_TIME_BUCKETS - 1;
  unsigned top = 63 - (unsigned)__builtin_clzll(ns | 1 << FRAME_TIME_STEP_BITS);
  unsigned shift = top - FRAME_TIME_STEP_BITS;
  return (shift << FRAME_TIME_STEP_BITS) + (unsigned)(ns >> shift);
}

void frame_times_add(frame_times *times, uint64_t ns) {
  unsigned bucket = bucket_of(ns);
  times->buckets[bucket].count++;
  times->buckets[bucket].total_ns += ns;
  times->count++;
  if (ns > times->worst_ns) times->worst_ns = ns;
}

// The mean of `wanted` frames, after the slowest `skipped`.
static uint64_t mean_of_slowest(const frame_times *times, uint64_t skipped, uint64_t wanted) {
  uint64_t total_ns = 0;
  uint64_t left = wanted;
  for (unsigned bucket = FRAME_TIME_BUCKETS; left && bucket--;) {
    uint64_t count = times->buckets[bucket].count;
    uint64_t passed = count < skipped ? count : skipped;
    uint64_t taken = count - passed < left ? count - passed : left;
    if (taken) total_ns += times->buckets[bucket].total_ns / count * taken;
    skipped -= passed;
    left -= taken;
  }
  return wanted ? total_ns / wanted : 0;
}

uint64_t frame_times_median(const frame_times *times) {
  return mean_of_slowest(times, times->count / 2, 1);
}

uint64_t frame_times_low(const frame_times *times) {
  return mean_of_slowest(times, 0, (times->count + 99) / 100);
}
