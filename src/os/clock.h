// Clocks for timing what the program does.

#pragma once

#include "os/base.h"

// The processor's counter: a few billion a second at a steady rate, the same on every core.
ALWAYS_INLINE uint64_t os_cycles(void) {
  return __builtin_ia32_rdtsc();
}

uint64_t os_steady_ns(void);
uint64_t os_ns_since_1970(void);
