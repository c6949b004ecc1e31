// One measure of how much a site or a frame did with memory, for the recorder and the report alike.

#pragma once

#include <stdint.h>

// A call costs a game about as much time as writing this many new bytes.
enum { ACTIVITY_BYTES_PER_CALL = 256 };

static inline uint64_t activity_of(uint64_t allocations, uint64_t frees, uint64_t allocated_bytes) {
  return (allocations + frees) * ACTIVITY_BYTES_PER_CALL + allocated_bytes;
}

// Takes any record with these three fields.
#define ACTIVITY(record) activity_of((record)->allocations, (record)->frees, (record)->allocated_bytes)
