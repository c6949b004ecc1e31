#include "engine/depot.h"

#include <string.h>

typedef struct {
  _Atomic uint32_t below;  // a thread that is about to lose a race may read this at any time
  ph_ticket_ *tickets[];
} crate;

static size_t crate_bytes(const depot *self) {
  return sizeof(crate) + self->batch * sizeof(ph_ticket_ *);
}

static crate *crate_at(const depot *self, uint32_t number) {
  unsigned shelf = floor_log2(number);
  return (crate *)(void *)(self->shelves[shelf] + (number - ((size_t)1 << shelf)) * crate_bytes(self));
}

static uint64_t changed(uint64_t head, uint32_t top) {
  return ((head >> 32) + 1) << 32 | top;
}

static void push(const depot *self, _Atomic uint64_t *stack, uint32_t number) {
  uint64_t head = load_relaxed(stack);
  do {
    store_relaxed(&crate_at(self, number)->below, (uint32_t)head);
    // The release pairs with the acquires in pop().
  } while (!atomic_compare_exchange_weak_explicit(stack, &head, changed(head, number), memory_order_release,
                                                  memory_order_relaxed));
}

// Gives 0 if the stack is empty.
static uint32_t pop(const depot *self, _Atomic uint64_t *stack) {
  uint64_t head = atomic_load_explicit(stack, memory_order_acquire);
  while ((uint32_t)head) {
    uint32_t below = load_relaxed(&crate_at(self, (uint32_t)head)->below);
    if (atomic_compare_exchange_weak_explicit(stack, &head, changed(head, below), memory_order_acquire,
                                              memory_order_acquire))
      break;
  }
  return (uint32_t)head;
}

bool depot_reserve(depot *self, size_t tickets) {
  if (tickets / self->batch >= UINT32_MAX) return false;
  while (self->crate_count < tickets / self->batch) {
    size_t number = self->crate_count + 1;
    char **shelf = &self->shelves[floor_log2(number)];
    if (!*shelf) *shelf = own_alloc(number, crate_bytes(self));
    if (!*shelf) return false;
    push(self, &self->empty, (uint32_t)++self->crate_count);
  }
  return true;
}

void depot_put(depot *self, ph_ticket_ *const *tickets) {
  UNSANITIZED_SCOPE;
  // Every crate that is not on this stack stands for a batch of other tickets, so one is left, unless the
  // game has raced two frees of one slot.
  uint32_t number = pop(self, &self->empty);
  if (!number) return;
  memcpy(crate_at(self, number)->tickets, tickets, self->batch * sizeof *tickets);
  push(self, &self->full, number);
}

bool depot_get(depot *self, ph_ticket_ **tickets) {
  UNSANITIZED_SCOPE;
  uint32_t number = pop(self, &self->full);
  if (!number) return false;
  memcpy(tickets, crate_at(self, number)->tickets, self->batch * sizeof *tickets);
  push(self, &self->empty, number);
  return true;
}

void depot_finish(depot *self) {
  for (size_t shelf = 0; shelf < DEPOT_SHELVES; shelf++) own_free(self->shelves[shelf]);
}
