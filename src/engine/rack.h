// One thread's free tickets, which other threads can take while it sleeps. The owner works at the top, and
// the others take from the bottom, with no lock. tests/engine/rack.pml models this.

#pragma once

#include "engine/allocator.h"

// Positions count on modulo a word, and the tickets lie from `bottom` up to `top`.
typedef struct {
  _Atomic size_t top, puts;  // only the owner writes these
  _Atomic size_t bottom;
  size_t mask;
  _Atomic(ph_ticket_ *) cells[];
} rack;

// Holds at least `tickets`. NULL if there is no memory. own_free ends it.
rack *rack_create(size_t tickets);

// Only the owner may call. False if the rack is full.
// NOLINTNEXTLINE(readability-non-const-parameter): the store is a builtin
static inline bool rack_put(rack *self, ph_ticket_ *ticket) {
  size_t top = load_relaxed(&self->top);
  // Pairs with the swap in rack_steal, which has read the cell by then.
  if (top - atomic_load_explicit(&self->bottom, memory_order_acquire) > self->mask) return false;
  store_relaxed(&self->cells[top & self->mask], ticket);
  // These pair with the loads in rack_steal and rack_puts.
  atomic_store_explicit(&self->top, top + 1, memory_order_release);
  atomic_store_explicit(&self->puts, load_relaxed(&self->puts) + 1, memory_order_release);
  return true;
}

// Only the owner may call. NULL if the rack is empty.
static inline ph_ticket_ *rack_take(rack *self) {
  size_t top = load_relaxed(&self->top);
  if (top == load_relaxed(&self->bottom)) return NULL;
  // Either a thief sees the lower top, or this sees the thief's higher bottom.
  atomic_store_explicit(&self->top, top - 1, memory_order_seq_cst);
  size_t bottom = atomic_load_explicit(&self->bottom, memory_order_seq_cst);
  ph_ticket_ *ticket = load_relaxed(&self->cells[(top - 1) & self->mask]);
  if (likely(top - bottom > 1)) return ticket;
  // A thief may be after the last one too.
  bool won = top != bottom && atomic_compare_exchange_strong_explicit(
                                  &self->bottom, &bottom, top, memory_order_seq_cst, memory_order_relaxed);
  atomic_store_explicit(&self->top, top, memory_order_release);
  return won ? ticket : NULL;
}

// Any thread may call. NULL if the rack is empty.
ph_ticket_ *rack_steal(rack *self);

// A rack that was found empty between two equal answers was empty all the time since.
static inline size_t rack_puts(const rack *self) {
  return atomic_load_explicit(&self->puts, memory_order_acquire);
}

// No other thread is using the rack.
static inline void rack_clear(rack *self) {
  store_relaxed(&self->bottom, load_relaxed(&self->top));
}
