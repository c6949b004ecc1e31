// Clocks for timing what the program does.

#pragma once

#include "os/base.h"

// The processor's counter: a few billion a second at a steady rate, the same on every core.
ALWAYS_INLINE uint64_t os_cycles(void) {
#ifdef __aarch64__
  // Arm's own rate is anything from 19 million to a billion.
  uint64_t count, rate;
  __asm__ volatile("mrs %0, cntvct_el0\nmrs %1, cntfrq_el0" : "=r"(count), "=r"(rate));
  return count << __builtin_clz((uint32_t)rate | 1);
#else
  return __builtin_ia32_rdtsc();
#endif
}

uint64_t os_steady_ns(void);
uint64_t os_ns_since_1970(void);
