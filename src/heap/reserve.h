// Sizes and fills the reserve: the warm memory that waits for the game's next burst. Call on the
// background thread, with the upkeep's lock.

#pragma once

#include "heap/page_heap.h"

typedef struct {
  size_t bytes;
  size_t contiguous;   // of those, in one piece for big blocks
  size_t warm_limit;   // what memory pressure allows of all warm memory; SIZE_MAX without pressure
  bool scarce;         // so little is allowed that the threads should give up their caches
  size_t cached;       // by all threads
  uint64_t review_ms;  // when the plan will change by itself, or 0
} reserve_plan;

enum { PRESSURE_CHECK_MS = 100 };

// Learns from what the game has done since the last survey. `idle` says that it has long asked for nothing.
reserve_plan reserve_make_plan(const page_survey *heap, uint64_t now_ms, bool idle);

// Faults one more piece if the reserve is short. Gives whether it did.
bool reserve_fill(const page_survey *heap, const reserve_plan *plan);

void reserve_forget_demand(void);
