#include "track/origin.h"

#include "os/os.h"
#include "os/signals.h"
#include "track/signal_stacks.h"
#include "track/tracker.h"

_Thread_local thread_origin this_origin;
uint64_t first_cycle;
_Atomic uint64_t frozen_tick;

static tracked_thread *threads;
static _Atomic uint64_t threads_seen;
static uint64_t started_ns, steady_start_ns;

bool origins_start(void) {
  started_ns = os_ns_since_1970();
  steady_start_ns = os_steady_ns();
  first_cycle = os_cycles();
  threads = os_map_sparse(THREAD_LIMIT * sizeof *threads);
  return threads;
}

COLD void origins_number_thread(void) {
  uint64_t number = atomic_fetch_add_explicit(&threads_seen, 1, memory_order_relaxed) + 1;
  if (number >= THREAD_LIMIT) number = 0;
  threads[number].system_id = os_thread_id();
  this_origin.thread_and_tag |= number << TIME_BITS;
  this_origin.entry = &threads[number];
  if (tracker_will_report()) signal_stacks_attach();
}

void origins_after_fork_in_child(void) {
  if (this_origin.entry) this_origin.entry->system_id = os_thread_id();
}

uint32_t origins_thread_count(void) {
  uint64_t count = load_relaxed(&threads_seen) + 1;
  return count < THREAD_LIMIT ? (uint32_t)count : THREAD_LIMIT;
}

const tracked_thread *origins_thread(uint32_t number) {
  return &threads[number];
}

run_time origins_run_time(void) {
  return (run_time){started_ns, os_steady_ns() - steady_start_ns, ticks_now()};
}

// In integers: the program may have made floating-point operations trap.
uint64_t ticks_to_ns(uint64_t ticks, const run_time *time) {
  enum { PS_PER_NS = 1000 };
  if (ticks >= time->elapsed_ticks) return time->elapsed_ns;
  return ticks * (time->elapsed_ns * PS_PER_NS / time->elapsed_ticks) / PS_PER_NS;
}
