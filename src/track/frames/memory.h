// The memory in which frames are recorded, and the arithmetic that the records share.

#pragma once

#include "track/scan/scratch.h"

// Zeroed, aligned to a cache line and never freed; NULL if there is none. Call at start or with the lock.
void *frames_memory_take(size_t size);

// All of it, for a leak scan to leave out.
const scratch *frames_memory(void);

// Whether some record is incomplete for want of memory.
static inline bool frames_memory_ran_out(void) {
  return frames_memory()->exhausted;
}

static inline uint64_t not_negative(int64_t value) {
  return value < 0 ? 0 : (uint64_t)value;
}

static inline void raise_to(uint64_t *most, uint64_t value) {
  if (value > *most) *most = value;
}
