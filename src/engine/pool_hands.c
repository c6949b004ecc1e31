// Keeps a pool's free tickets: in its hands, and for a shared pool in the depot between them.

#include <string.h>

#include "engine/pool.h"
#include "engine/seat.h"

// A thread's stack starts at two batches, and doubles whenever it is full, up to this or CACHED_SLOTS_MAX.
#define CACHED_BYTES_MAX MIB
enum { BATCH_SLOTS_MAX = 128, BATCH_BYTES_MAX = 32 * KIB };

static ph_ticket_ *const closed_floor[1];
#define CLOSED ((ph_ticket_ **)closed_floor)
static const struct ph_stack_ closed_stack = {CLOSED, CLOSED};
#define NO_HAND ((struct ph_stack_ *)&closed_stack)

static size_t count_of(pool *self, hand *held) {
  return (size_t)(*top_of(self, held) - held->floor);
}

static size_t room_of(const hand *held) {
  return (size_t)(held->stack.limit - held->floor);
}

static bool resize_stack(pool *self, hand *held, size_t room) {
  UNSANITIZED_SCOPE;
  ph_ticket_ **floor = own_reserve(room + 1, sizeof *floor);
  if (!floor) return false;
  size_t count = count_of(self, held);
  memcpy(floor, held->floor, (count + 1) * sizeof *floor);
  if (held->floor != CLOSED) own_free(held->floor);
  held->floor = floor;
  held->stack.limit = floor + room;
  *top_of(self, held) = floor + count;
  return true;
}

bool pool_hands_start(pool *self) {
  self->fast.top = CLOSED;
  self->common = (hand){.stack = closed_stack, .floor = CLOSED};
  if (!self->desc.shared) return true;
  size_t fitting = max_size(BATCH_BYTES_MAX / self->stride, 1);
  self->depot.batch = pool_has_hand_for_each_seat(self) ? min_size(fitting, BATCH_SLOTS_MAX) : 1;
  for (size_t number = 0; number < PH_SEATS_; number++) self->seats[number] = NO_HAND;
  self->fast.seats = self->careful ? NULL : self->seats;
  self->fast.seat_distance = seat_distance();
  if (!pool_has_hand_for_each_seat(self) && !(self->racks = own_alloc(PH_SEATS_, sizeof *self->racks)))
    return false;
  return resize_stack(self, &self->common, 2 * self->depot.batch);
}

static hand *hand_in_seat(const pool *self, size_t number) {
  bool seated = self->desc.shared && self->seats[number] && self->seats[number] != NO_HAND;
  return seated ? (hand *)self->seats[number] : NULL;
}

void pool_hands_finish(pool *self) {
  for (size_t number = 1; number < PH_SEATS_; number++) {
    hand *held = hand_in_seat(self, number);
    if (held) own_free(held->floor);
    own_free(held);
  }
  if (self->common.floor != CLOSED) own_free(self->common.floor);
  pool_racks_finish(self);
  depot_finish(&self->depot);
}

bool pool_hands_reserve(pool *self, size_t capacity, bool prewarmed) {
  if (self->desc.shared) return depot_reserve(&self->depot, capacity);
  size_t room = room_of(&self->common);
  if (capacity > room && !resize_stack(self, &self->common, max_size(capacity, room + room / 2)))
    return false;
  // Only a new pool is prewarmed, so its stack is empty.
  if (prewarmed) memset(self->common.floor, 0, (capacity + 1) * sizeof *self->common.floor);
  return true;
}

// NULL if the thread has no seat, or there is no memory.
static hand *own_hand(pool *self) {
  size_t number = seat_number();
  hand *held = hand_in_seat(self, number);
  if (held || !number || !(held = own_alloc(1, sizeof *held))) return held;
  *held = (hand){.stack = closed_stack, .floor = CLOSED};
  if (!resize_stack(self, held, 2 * self->depot.batch)) {
    own_free(held);
    return NULL;
  }
  self->seats[number] = &held->stack;
  return held;
}

static bool claim_from(pool_chunk *holder, hand *held, size_t wanted) {
  size_t first = load_relaxed(&holder->claimed);
  size_t end = 0;
  do {
    if (first == holder->count) return false;
    end = first + min_size(wanted, holder->count - first);
  } while (!atomic_compare_exchange_weak_explicit(&holder->claimed, &first, end, memory_order_relaxed,
                                                  memory_order_relaxed));
  held->fresh = holder->tickets + first;
  held->fresh_end = holder->tickets + end;
  return true;
}

// Refills a hand whose stack is empty, without a lock. Used slots come before fresh ones.
static bool refill(pool *self, hand *held) {
  if (self->desc.shared && depot_get(&self->depot, held->floor + 1)) {
    held->stack.top = held->floor + self->depot.batch;
    return true;
  }
  if (held->fresh != held->fresh_end) return true;
  // Pairs with the release in find_unclaimed.
  pool_chunk *holder = atomic_load_explicit(&self->claiming, memory_order_acquire);
  return holder && claim_from(holder, held, self->desc.shared ? self->depot.batch : SIZE_MAX);
}

// Call with the lock.
static bool find_unclaimed(pool *self) {
  for (;;) {
    FOR_EACH_CHUNK(each, self) {
      if (load_relaxed(&each->claimed) == each->count) continue;
      atomic_store_explicit(&self->claiming, each, memory_order_release);
      return true;
    }
    size_t slots = max_size(chunk_next_size(self->capacity * self->stride) / self->stride, 1);
    // What is left of a budget may still hold a smaller chunk.
    while (slots && !pool_grow(self, slots, false)) slots /= 4;
    if (!slots) return false;
  }
}

static ph_ticket_ *issue_fresh(pool *self, hand *held) {
  size_t retired = load_relaxed(&self->retired);
  if (self->desc.shared) {
    raise_peak(&self->peak, atomic_fetch_add_explicit(&self->issued, 1, memory_order_relaxed) + 1 - retired);
  } else {
    size_t issued = load_relaxed(&self->issued) + 1;
    store_relaxed(&self->issued, issued);
    store_relaxed(&self->peak, max_size(load_relaxed(&self->peak), issued - retired));
  }
  return held->fresh++;
}

static ph_ticket_ *take_from(pool *self, hand *held, bool locked) {
  ph_ticket_ ***top = top_of(self, held);
  for (bool may_grow = true; !**top && !refill(self, held);) {
    if (!may_grow) return NULL;
    if (!locked) allocator_lock(&self->base);
    may_grow = find_unclaimed(self);
    if (!locked) allocator_unlock(&self->base);
  }
  return **top ? *(*top)-- : issue_fresh(self, held);
}

// A search passes the racks one by one, so it proves that all slots are out only if none came back meanwhile.
static ph_ticket_ *take_within_limit(pool *self) {
  ph_ticket_ *stack[2] = {NULL};
  hand held = {.stack = {stack, stack + 1}, .floor = stack};
  size_t changes = 0;
  for (bool may_grow = true; !refill(self, &held);) {
    ph_ticket_ *stolen = pool_racks_steal(self);
    if (stolen) return stolen;
    if (may_grow) {
      allocator_lock(&self->base);
      may_grow = find_unclaimed(self);
      allocator_unlock(&self->base);
    } else if (changes == pool_racks_changes(self)) {
      return NULL;
    }
    changes = pool_racks_changes(self);
  }
  return stack[1] ? stack[1] : issue_fresh(self, &held);
}

ph_ticket_ *pool_find_ticket(pool *self) {
  if (!self->desc.shared) return take_from(self, &self->common, false);
  if (self->racks) return take_within_limit(self);
  hand *held = own_hand(self);
  if (held) return take_from(self, held, false);
  allocator_lock(&self->base);
  ph_ticket_ *ticket = take_from(self, &self->common, true);
  allocator_unlock(&self->base);
  return ticket;
}

static void give_to(pool *self, hand *held, ph_ticket_ *ticket) {
  ph_ticket_ ***top = top_of(self, held);
  if (*top == held->stack.limit) {
    *top -= self->depot.batch;
    depot_put(&self->depot, *top + 1);
  }
  *++*top = ticket;
}

void pool_share_ticket(pool *self, ph_ticket_ *ticket) {
  hand *held = own_hand(self);
  if (held) {
    size_t doubled = 2 * room_of(held);
    bool full = *top_of(self, held) == held->stack.limit;
    if (full && doubled <= CACHED_SLOTS_MAX && doubled <= CACHED_BYTES_MAX / self->stride)
      resize_stack(self, held, doubled);
    give_to(self, held, ticket);
  } else if (self->depot.batch == 1) {
    depot_put(&self->depot, &ticket);
  } else {
    allocator_lock(&self->base);
    give_to(self, &self->common, ticket);
    allocator_unlock(&self->base);
  }
}

// Hands the fresh range back to its chunk, unless a later one has been claimed.
static void empty_hand(pool *self, hand *held) {
  FOR_EACH_CHUNK(each, self) {
    size_t claimed = load_relaxed(&each->claimed);
    if (held->fresh_end == each->tickets + claimed)
      store_relaxed(&each->claimed, claimed - (size_t)(held->fresh_end - held->fresh));
  }
  held->fresh = held->fresh_end = NULL;
  *top_of(self, held) = held->floor;
}

void pool_restock(pool *self) {
  hand *own = pool_has_hand_for_each_seat(self) ? own_hand(self) : NULL;
  allocator_lock(&self->base);
  for (size_t number = 1; number < PH_SEATS_; number++) {
    if (hand_in_seat(self, number)) empty_hand(self, hand_in_seat(self, number));
  }
  empty_hand(self, &self->common);
  pool_racks_clear(self);
  while (self->desc.shared && depot_get(&self->depot, self->common.floor + 1)) continue;
  size_t issued = 0;
  for (size_t number = POOL_CHUNKS_MAX; number--;) {
    pool_chunk *each = pool_chunk_number(self, number);
    size_t index = each ? load_relaxed(&each->claimed) : 0;
    for (issued += index; index--;) {
      slot_place place = {each, index};
      ph_ticket_ *ticket = &each->tickets[index];
      if (ticket_read(place) != ~(uintptr_t)slot_at(self, place)) continue;
      if (self->depot.batch == 1) {
        depot_put(&self->depot, &ticket);
      } else {
        give_to(self, own ? own : &self->common, ticket);
      }
    }
  }
  store_relaxed(&self->issued, issued);
  allocator_unlock(&self->base);
}

RACY size_t pool_count_out(pool *self) {
  if (!self->desc.shared) {
    ph_ticket_ **top = self->careful ? self->common.stack.top : self->fast.top;
    return excess(load_relaxed(&self->issued),
                  load_relaxed(&self->retired) + (size_t)(top - self->common.floor));
  }
  // Counting here keeps counters out of every thread's way.
  size_t out = 0;
  FOR_EACH_CHUNK(each, self) {
    size_t claimed = load_relaxed(&each->claimed);
    for (size_t index = 0; index < claimed; index++) out += slot_is_out(self, (slot_place){each, index});
  }
  return out;
}
