// The state behind the page heap, and the cuts and merges that keep it whole. Only the page heap's
// own files include this. One lock guards it all, and is never held across a system call.

#pragma once

#include "heap/free_runs.h"
#include "heap/page_heap.h"
#include "heap/run_store.h"

typedef struct {
  os_lock lock;
  bool fixed;            // under a budget, nothing is mapped or given back
  size_t mapped;         // in regions, which leaves out large blocks
  size_t used;           // in spans and medium blocks
  size_t unbacked;       // of `used`, what was taken cold
  size_t least_used;     // since the last survey
  size_t largest_rise;   // of `used`, since the last survey
  size_t largest_taken;  // since the last survey
  size_t least_warm;     // since the last survey
  size_t warmed;         // on the game's threads, since the last survey
  page_alarms alarms;
  char *frontier;   // where the next region should start
  char *warm_edge;  // where the last warming ended
  run_list vacant;  // gaps that unmapping has left
  run_store records;
  free_runs warm, cold;
} page_state;
INTERNAL page_state pages;

// A heap smaller than this takes only the pages that it touches, and needs no upkeep.
#define TINY_HEAP_BYTES (4 * MIB)

#define RECORD_SLAB_BYTES (256 * KIB)

// Adds a slab to the store of records, faulted if it is for a positive `count`. Call without the lock.
bool pages_add_records(size_t count);

// Takes the lock once there are records enough for any one operation. False, without it, if not.
bool pages_lock_with_records(void);

// Makes the record describe a range.
void pages_place(run *record, char *base, size_t size, run_use use);

// The run of this use that starts or ends at `edge`, or NULL.
run *pages_starting_at(const char *edge, run_use use);
run *pages_ending_at(const char *edge, run_use use);

// Takes a range out of a free run, which keeps what lies on either side.
run *pages_cut(run *from, char *base, size_t size, run_use use);

// Claims the last whole `unit` of a free run, or all its whole units, or gives NULL if it has none.
run *pages_claim_units(run *from, size_t unit, bool all);

// Makes a run warm or cold, merged with its like neighbours. Gives the merged run.
run *pages_put(run *freed, run_use use);
