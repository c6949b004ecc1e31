// Fills a small slot without a call.

#pragma once

#include <string.h>

#include "heap/size_class.h"

// `bytes` is a multiple of MIN_ALIGNMENT, and not 0. Stores that overlap cost less than a branch on the size.
ALWAYS_INLINE void fill_in_steps(char *start, int byte, size_t bytes) {
  enum { STEP = MIN_ALIGNMENT, STORES = 4 };
#pragma GCC unroll 4
  for (size_t store = 0; store < STORES; store++)
    memset(start + min_size(store * STEP, bytes - STEP), byte, STEP);
  for (size_t at = (size_t)STORES * STEP; unlikely(at < bytes); at += STEP) {
    memset(start + at, byte, STEP);
    OPAQUE(at);
  }
}

// The same, with a call where that is quicker.
ALWAYS_INLINE void fill_slot(char *start, int byte, size_t bytes) {
  enum { STEPPED_BYTES_MAX = 256 };
  if (likely(bytes <= STEPPED_BYTES_MAX)) {
    fill_in_steps(start, byte, bytes);
  } else {
    memset(start, byte, bytes);
  }
}
