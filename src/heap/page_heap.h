// Hands out runs of pages and takes them back, merged with their free neighbours. It prefers warm runs,
// which are in memory. Any thread may call. Sizes are multiples of PAGE_BYTES.

#pragma once

#include "heap/run.h"
#include "os/lock.h"

typedef enum {
  TAKE_RECYCLED,  // only pages that the program has had before, which cost no further memory
  TAKE_WARM,      // only pages that are in memory
  TAKE_COLD,      // only pages that are not in memory, and stay so until they are written
  TAKE_ANY,
  TAKE_FAULTED,  // any, and they will all be written, so faults are best taken together
} page_source;

// NULL if there is no such memory. `alignment` is a power of two, at least PAGE_BYTES.
run *page_heap_take(size_t size, size_t alignment, run_use use, page_source source);
void page_heap_give(run *freed);

// Moves the end of a medium block. False if what follows it is in the way.
bool page_heap_resize(run *block, size_t size);

// A record for a large block, and its return.
run *page_heap_take_record(void);
void page_heap_give_record(run *record);

typedef struct {
  size_t mapped, used, warm, useful_warm, largest_warm;
  size_t unbacked;  // of `used`, what was taken cold
  // Since the last survey:
  size_t largest_rise;   // the most that `used` climbed
  size_t largest_taken;  // the largest run
  size_t least_warm;
  size_t warmed;  // by threads that found no warm run
} page_survey;

// Gives the figures, and starts them afresh if `restart`.
page_survey page_heap_survey(bool restart);

// Levels at which the page heap wants upkeep. Crossing one sets page_heap_needs_upkeep and clears all.
typedef struct {
  size_t useful_warm_below;
  size_t warm_above;
} page_alarms;
// False if one of them has been crossed already.
bool page_heap_set_alarms(page_alarms alarms);

// Set by any layer, and acted on when the outermost call ends, with no lock held.
INTERNAL _Atomic bool page_heap_needs_upkeep;

void page_heap_visit_locks(os_lock_action *action);
