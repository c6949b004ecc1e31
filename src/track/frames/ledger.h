// What each stack's blocks have done, in this frame and in all frames. Callers hold the frames' lock.

#pragma once

#include "capture/format.h"
#include "os/base.h"
#include "track/frames/trend.h"
#include "track/stacks/stacks.h"

// One call, as a thread's journal holds it. From the lowest bit: stack, kind, amount.
typedef uint64_t ledger_event;
typedef enum {
  EVENT_ALLOCATED,
  EVENT_FREED,
  EVENT_DIED_YOUNG,                // freed in the frame that allocated it
  EVENT_SLOW_PATH,                 // the amount is in cycles, and the stack is STACK_OURS
  EVENT_POOLED = EVENT_SLOW_PATH,  // with any other stack: it takes slots of a pool, so none is to be advised
} event_kind;
enum { EVENT_KIND_BITS = 2, EVENT_AMOUNT_SHIFT = STACK_ID_BITS + EVENT_KIND_BITS };

ALWAYS_INLINE ledger_event event_of(event_kind kind, stack_id stack, uint64_t amount) {
  return stack | (uint64_t)kind << STACK_ID_BITS | amount << EVENT_AMOUNT_SHIFT;
}

// As in capture_site_use.
typedef struct {
  uint64_t allocations, allocated_bytes, frees, kept_blocks, frames;
  uint64_t peak_blocks, peak_frame_bytes, high_bytes, high_blocks, recent_allocations;
} site_totals;

typedef struct {
  // The frame so far. An event touches this cache line alone.
  _Alignas(CACHE_LINE_BYTES) uint64_t allocations;
  uint64_t allocated_bytes, frees, freed_bytes, young_blocks, young_bytes;
  int64_t most_added;    // blocks, at any moment
  uint32_t only_size;    // 0 before the first block, and MIXED_SIZES after a different one
  uint32_t next_active;  // a stack plus 1, or LAST_ACTIVE; 0 if nothing has happened in this frame

  // As the last frame ended. One thread's free may be booked before another's allocation.
  int64_t live_bytes, live_blocks;
  site_totals use;
  uint32_t second;  // of the run, which `this_second` is for
  uint32_t this_second;
  site_trend trend;
} ledger_site;
_Static_assert(sizeof(ledger_site) / CACHE_LINE_BYTES % 2,
               "the first lines spread over all of a cache's sets");

#define MIXED_SIZES UINT32_MAX
#define LAST_ACTIVE UINT32_MAX

bool ledger_start(void);
void ledger_book(const ledger_event *events, size_t count);

// NULL, or all zero, if the stack has made no call.
ledger_site *ledger_find(stack_id stack);

// The sites with something booked in this frame, as a chain through next_active.
uint32_t ledger_first_active(void);

// The figures of the frame so far, with the stack as its site.
capture_frame_site ledger_site_in_frame(const ledger_site *site, stack_id stack);

// The sums of the frame so far. Only those that the ledger knows are set, and `slow_ns` is in cycles.
capture_period ledger_sums(void);

void ledger_end_frame(uint64_t index, uint32_t second);

// Allocations in the whole second before `second`.
uint64_t ledger_recent_allocations(const ledger_site *site, uint32_t second);

// Forgets everything but what is live, which becomes the level at frame 0.
void ledger_forget_past(void);
