#include "os/clock.h"

#include <time.h>

#include "os/linux/syscall.h"

enum { NS_PER_SECOND = 1000000000 };

static uint64_t read_clock(clockid_t clock) {
  struct timespec now = {0};
  SYSCALL(clock_gettime, clock, &now);
  return (uint64_t)now.tv_sec * NS_PER_SECOND + (uint64_t)now.tv_nsec;
}

uint64_t os_steady_ns(void) {
  return read_clock(CLOCK_MONOTONIC);
}

uint64_t os_ns_since_1970(void) {
#ifdef SYS_clock_gettime64
  // The older call, which is all that kernels before 5.1 have, overflows in 2038.
  uint64_t now[2] = {0};
  if (SYSCALL(clock_gettime64, CLOCK_REALTIME, now) == 0) return now[0] * NS_PER_SECOND + now[1];
#endif
  return read_clock(CLOCK_REALTIME);
}
