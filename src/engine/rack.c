#include "engine/rack.h"

rack *rack_create(size_t tickets) {
  size_t cells = (size_t)2 << floor_log2(max_size(tickets, 2) - 1);
  rack *self = own_reserve(1, sizeof *self + cells * sizeof *self->cells);
  if (!self) return NULL;
  atomic_init(&self->top, 0);
  atomic_init(&self->puts, 0);
  atomic_init(&self->bottom, 0);
  self->mask = cells - 1;
  return self;
}

ph_ticket_ *rack_steal(rack *self) {
  size_t bottom = atomic_load_explicit(&self->bottom, memory_order_seq_cst);
  // While the owner loses the last ticket, the top is below the bottom.
  while ((ptrdiff_t)(atomic_load_explicit(&self->top, memory_order_seq_cst) - bottom) > 0) {
    ph_ticket_ *ticket = load_relaxed(&self->cells[bottom & self->mask]);
    if (atomic_compare_exchange_weak_explicit(&self->bottom, &bottom, bottom + 1, memory_order_seq_cst,
                                              memory_order_seq_cst))
      return ticket;
  }
  return NULL;
}
