// When, on which thread and under which tag a block is made.

#pragma once

#include "os/clock.h"
#include "track/record.h"

// A tick is some 20 microseconds, so that a record's time lasts for two months.
enum { CYCLES_PER_TICK_BITS = 16 };

// Threads are numbered from 1 by their first allocation. Those beyond the limit share number 0.
enum { THREAD_LIMIT = 1 << THREAD_BITS };

// Only its own thread writes to this.
typedef struct {
  _Alignas(CACHE_LINE_BYTES) uint64_t allocations;
  int system_id;
} tracked_thread;

typedef struct {
  tracked_thread *entry;    // NULL until the thread's first allocation
  uint64_t thread_and_tag;  // in their places in a record's origin
} thread_origin;
INTERNAL _Thread_local thread_origin this_origin;
INTERNAL uint64_t first_cycle;  // written at start

// Unless 0, the time that new blocks get: while frames are recorded, that of the frame's start.
INTERNAL _Atomic uint64_t frozen_tick;

// False if there is no memory.
bool origins_start(void);
void origins_after_fork_in_child(void);
void origins_number_thread(void);

ALWAYS_INLINE uint64_t ticks_now(void) {
  return low_bits((os_cycles() - first_cycle) >> CYCLES_PER_TICK_BITS, TIME_BITS);
}

// Counts an allocation, and gives the origin for its record.
ALWAYS_INLINE uint64_t origin_now(stack_id stack) {
  if (unlikely(!this_origin.entry)) origins_number_thread();
  this_origin.entry->allocations += stack != STACK_OURS;
  uint64_t frozen = load_relaxed(&frozen_tick);
  return (unlikely(frozen) ? frozen : ticks_now()) | this_origin.thread_and_tag;
}

ALWAYS_INLINE uint32_t origins_own_number(void) {
  if (unlikely(!this_origin.entry)) origins_number_thread();
  return record_thread(&(block_record){.origin = this_origin.thread_and_tag});
}

// Sets the tag of the thread's next blocks, and gives the one before.
ALWAYS_INLINE uint32_t origin_swap_tag(uint32_t tag) {
  uint64_t before = this_origin.thread_and_tag;
  this_origin.thread_and_tag = low_bits(before, TIME_BITS + THREAD_BITS) | (uint64_t)tag
                                                                               << (TIME_BITS + THREAD_BITS);
  return (uint32_t)(before >> (TIME_BITS + THREAD_BITS));
}

// Every number given so far is below this.
uint32_t origins_thread_count(void);
const tracked_thread *origins_thread(uint32_t number);

typedef struct {
  uint64_t started_ns;  // since 1970
  uint64_t elapsed_ns;
  uint64_t elapsed_ticks;
} run_time;
run_time origins_run_time(void);

// Gives at most `elapsed_ns`, since an overrun may have reached a record's time.
uint64_t ticks_to_ns(uint64_t ticks, const run_time *time);
