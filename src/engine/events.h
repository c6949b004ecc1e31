// Tells the game's handler what has happened. Hold no lock. Any thread may call.

#pragma once

#include "engine/allocator.h"

// For misuse that the call's status reports too. Gives `status`.
ph_status event_misuse(allocator *self, ph_status status, const void *block);

// For misuse that the game would otherwise not hear of.
void event_unseen_misuse(allocator *self, ph_status status, const void *block);

void event_still_live(allocator *self, size_t slots);

void event_over_budget(allocator *self, size_t in_use);

// Tells of memory pressure, if there has been any since the last call.
void event_check_pressure(void);

// Shows a tracker the details of a misuse. The handler is told separately. Gives the status.
ph_status event_show_tracker(const allocator *self, watched_misuse found);

// Gives whether the request is worth another try, and counts a failure if not. `self` is NULL for malloc.
bool event_out_of_memory(allocator *self, size_t size);

static inline void *count_failure(allocator *self) {
  atomic_fetch_add_explicit(&self->failures, 1, memory_order_relaxed);
  return NULL;
}
