// Numbers the threads that use the engine, so that an allocator can keep something for each in an array.
// A seat outlives its thread and passes to the next that needs one, with all that is kept for it.

#pragma once

#include "engine/allocator.h"
#include "os/os.h"

enum { SCRATCH_ARENAS = 2 };

// Only the thread in the seat touches `scratch`.
typedef struct seat {
  size_t number;  // from 1 to PH_SEATS_ - 1, or 0 for all that come later
  ph_arena *scratch[SCRATCH_ARENAS];
  os_lifeline lifeline;
  struct seat *next;
} seat;

INTERNAL _Thread_local seat *own_seat;

seat *seat_find(void);

// NULL if there is no memory. Hold no lock.
static inline seat *seat_of_this_thread(void) {
  return likely(own_seat) ? own_seat : seat_find();
}

static inline size_t seat_number(void) {
  const seat *own = seat_of_this_thread();
  return own ? own->number : 0;
}

// What ph_seat_ needs. Until a thread has asked for its seat, that finds seat 0.
uintptr_t seat_distance(void);

// No seat has a number this high.
size_t seat_limit(void);

// In arena.c, for the thread in the seat.
void scratch_reset(const seat *own);
void scratch_trim(const seat *own);
