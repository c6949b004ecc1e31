// The durations of any number of frames in fixed memory, each to within 1%.
//
// For `poolhall compare`, a process that ends frames maps one of these from a file of its own in the folder
// that the option "frame-times" names. The layout is the same on 32-bit and 64-bit systems.

#pragma once

#include <stdint.h>

enum { FRAME_TIME_STEP_BITS = 7, FRAME_TIME_BITS = 44 };
enum { FRAME_TIME_BUCKETS = (FRAME_TIME_BITS - FRAME_TIME_STEP_BITS + 1) << FRAME_TIME_STEP_BITS };

// All zero is empty.
typedef struct {
  uint64_t count, worst_ns;
  struct {
    uint64_t count, total_ns;
  } buckets[FRAME_TIME_BUCKETS];
} frame_times;

void frame_times_add(frame_times *times, uint64_t ns);
uint64_t frame_times_median(const frame_times *times);

// The mean of the slowest 1%, which players know as the 1% low.
uint64_t frame_times_low(const frame_times *times);
