// The caches of a shared pool with a limit. A slot in the hand of an idle thread would make it give NULL too
// soon, so each seat has a rack instead, and what does not fit there goes to the depot.

#include "engine/pool.h"
#include "engine/seat.h"

// NULL if the thread has no seat, or there is no memory.
static rack *own_rack(pool *self) {
  size_t number = seat_number();
  rack *own = rack_in_seat(self, number);
  if (likely(own) || !number) return own;
  own = rack_create(min_size(self->desc.buffer ? self->capacity : self->desc.max, CACHED_SLOTS_MAX));
  atomic_store_explicit(&self->racks[number], own, memory_order_release);
  return own;
}

void pool_racks_give(pool *self, ph_ticket_ *ticket) {
  rack *own = own_rack(self);
  if (unlikely(!own || !rack_put(own, ticket))) depot_put(&self->depot, &ticket);
}

ph_ticket_ *pool_racks_steal(pool *self) {
  // The rack that had one last time is likely to have more.
  static _Thread_local size_t victim;
  size_t limit = seat_limit();
  for (size_t tried = 0; tried < limit; tried++, victim++) {
    if (victim >= limit) victim = 0;
    rack *other = rack_in_seat(self, victim);
    ph_ticket_ *ticket = other ? rack_steal(other) : NULL;
    if (ticket) return ticket;
  }
  return NULL;
}

size_t pool_racks_changes(const pool *self) {
  size_t changes = depot_changes(&self->depot);
  for (size_t number = seat_limit(); --number;) {
    const rack *each = rack_in_seat(self, number);
    if (each) changes += rack_puts(each);
  }
  return changes;
}

void pool_racks_clear(pool *self) {
  for (size_t number = 1; self->racks && number < PH_SEATS_; number++) {
    if (rack_in_seat(self, number)) rack_clear(rack_in_seat(self, number));
  }
}

void pool_racks_finish(pool *self) {
  for (size_t number = 1; self->racks && number < PH_SEATS_; number++) own_free(rack_in_seat(self, number));
  own_free((void *)self->racks);
}
