#include "track/wipe_stack.h"

#include <string.h>

#include "os/base.h"

NOINLINE void *wipe_stack(void *result) {
  enum { SLOW_PATH_BYTES = 1024 };
  char dead[SLOW_PATH_BYTES];
  memset(dead, 0, sizeof dead);
  __asm__ volatile("" : "+r"(result) : "r"(dead) : "memory");
  return result;
}

// Written out, since the instruction that a compiler takes for memset is slow to start.
NOINLINE void *wipe_near_stack(void *result) {
  enum { STORES = 32 };
  typedef uint64_t __attribute__((vector_size(16))) two_words;
  volatile two_words dead[STORES];
#pragma GCC unroll 32
  for (size_t store = 0; store < STORES; store++) dead[store] = (two_words){0};
  __asm__ volatile("" : "+r"(result) : "r"(dead) : "memory");
  return result;
}
