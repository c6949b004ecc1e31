#include "os/clock.h"

#include <time.h>

#include "os/linux/syscall.h"

static uint64_t read_clock(clockid_t clock) {
  enum { NS_PER_SECOND = 1000000000 };
  struct timespec now = {0};
  SYSCALL(clock_gettime, clock, &now);
  return (uint64_t)now.tv_sec * NS_PER_SECOND + (uint64_t)now.tv_nsec;
}

uint64_t os_steady_ns(void) {
  return read_clock(CLOCK_MONOTONIC);
}

uint64_t os_ns_since_1970(void) {
  return read_clock(CLOCK_REALTIME);
}
