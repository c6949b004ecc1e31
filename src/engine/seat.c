#include "engine/seat.h"

_Thread_local seat *own_seat;
static _Thread_local uint16_t own_offset;

// The list's lock guards these.
static seat *first_seat;
static _Atomic size_t seat_count;

// Lowest numbers first.
static seat *take_seat(void) {
  seat **link = &first_seat;
  for (; *link; link = &(*link)->next) {
    if (os_lifeline_take(&(*link)->lifeline)) return *link;
  }
  seat *added = own_alloc(1, sizeof *added);
  if (!added) return NULL;
  // Sequentially consistent for ph_frame_next, which closes the window of every seat below the limit.
  size_t count = atomic_fetch_add_explicit(&seat_count, 1, memory_order_seq_cst) + 1;
  added->number = count < PH_SEATS_ ? count : 0;
  os_lifeline_start(&added->lifeline);
  return *link = added;
}

seat *seat_find(void) {
  engine_start();
  allocators_lock();
  seat *taken = own_seat = take_seat();
  allocators_unlock();
  if (!taken) return NULL;
  own_offset = (uint16_t)(taken->number * sizeof(void *));
  scratch_reset(taken);
  return taken;
}

uintptr_t seat_distance(void) {
  static const uint16_t no_seat;
  uintptr_t thread = ph_thread_pointer_();
  return thread ? (uintptr_t)&own_offset - thread : (uintptr_t)&no_seat;
}

size_t seat_limit(void) {
  return min_size(atomic_load_explicit(&seat_count, memory_order_seq_cst) + 1, PH_SEATS_);
}
