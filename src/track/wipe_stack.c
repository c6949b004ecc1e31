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
