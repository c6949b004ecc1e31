// The inside of a pool. poolhall/inline.h says what a ticket is.
//
// A free ticket is in one place: a hand's stack, a hand's fresh range, a rack, the depot, or beyond `claimed`
// in its chunk. An ordinary pool has one hand. A shared pool has one for each seat, or with a limit a rack,
// and the depot between them.

#pragma once

#include "engine/chunk.h"
#include "engine/depot.h"
#include "engine/guard.h"
#include "engine/rack.h"
#include "engine/seat.h"

// A handle has 8 bits for the chunk and 24 for the slot.
enum { POOL_CHUNKS_MAX = 256, CHUNK_SLOT_BITS = 24 };

// For each thread of a shared pool.
enum { CACHED_SLOTS_MAX = 16384 };

// Only whoever holds the slot writes this.
typedef struct {
  _Atomic uint32_t generation;  // from 1; goes up with each free
  bool used;                    // has been out before, so it is poisoned, or else its object is built
} slot_note;

typedef struct {
  chunk memory;
  char *first;  // slot
  size_t count;
  size_t number;           // its place among the pool's chunks
  _Atomic size_t claimed;  // the slots below this have been in a hand
  slot_note *notes;        // only in a careful pool
  watch_note *watched;     // only under a tracker
  uint32_t *first_seen;    // for each ticket that is MARK_SEEN: the checkpoint that first saw it
  ph_ticket_ tickets[];    // and then enough that match nothing to complete a row
} pool_chunk;

// Only one thread at a time touches a hand.
typedef struct {
  struct ph_stack_ stack;
  ph_ticket_ **floor;             // holds NULL
  ph_ticket_ *fresh, *fresh_end;  // never out yet. They are issued one by one, which counts the peak.
} hand;

typedef struct row_table {
  struct row_table *older;  // kept, since another thread may be reading it
  size_t count;
  ph_ticket_ *rows[];
} row_table;

typedef struct {
  ph_pool fast;
  ph_pool_desc desc;
  size_t stride;
  size_t front, back;      // the guards of a slot
  bool careful;            // has work to do for each slot, so its fast paths are closed
  _Atomic(rack *) *racks;  // for each seat, only in a shared pool with a limit

  _Alignas(CACHE_LINE_BYTES) allocator base;  // its lock guards all that is not atomic from here on
  hand common;  // an ordinary pool's, which needs no lock; in a shared pool, for threads that have no other
  size_t capacity;
  row_table *table;
  ph_ticket_ *nowhere;        // a row that matches nothing
  uint32_t first_generation;  // above that of any slot in a chunk that has gone
  _Atomic(pool_chunk *) claiming;
  bool walked;  // the game has visited or reset it, and so needs no pointers to its slots
  _Atomic size_t issued, retired, peak;
  _Atomic(pool_chunk *) chunks[POOL_CHUNKS_MAX];

  depot depot;
  struct ph_stack_ *seats[];  // the stacks of a shared pool's hands
} pool;

static inline pool *pool_of(ph_pool *handle) {
  return (pool *)handle;
}

static inline pool_chunk *pool_chunk_number(pool *self, size_t number) {
  // Pairs with the release that publishes a chunk.
  return atomic_load_explicit(&self->chunks[number], memory_order_acquire);
}

// Runs the statement that follows with `each` as every chunk in turn.
#define FOR_EACH_CHUNK(each, self)                               \
  for (size_t number_ = 0; number_ < POOL_CHUNKS_MAX; number_++) \
    for (pool_chunk * (each) = pool_chunk_number(self, number_); each; (each) = NULL)

// A ticket may also hold the address of one of these, which no game has. MARK_SEEN stands for a slot that
// was out at a checkpoint and still is.
enum { MARK_NOTHING, MARK_RETIRED, MARK_SEEN, MARK_COUNT };
INTERNAL _Alignas(2) const char ticket_marks[MARK_COUNT];
_Static_assert(MARK_SEEN % 2 == 0, "in a shared pool, only a free ticket is odd");
#define TICKET_MARK(which) ((ph_ticket_)&ticket_marks[which])

typedef struct {
  pool_chunk *chunk;
  size_t index;
} slot_place;

static inline char *slot_at(const pool *self, slot_place place) {
  return place.chunk->first + place.index * self->stride;
}

static inline ph_ticket_ ticket_read(slot_place place) {
  return __atomic_load_n(&place.chunk->tickets[place.index], __ATOMIC_RELAXED);
}

static inline void ticket_write(slot_place place, ph_ticket_ value) {
  __atomic_store_n(&place.chunk->tickets[place.index], value, __ATOMIC_RELAXED);
}

// NOLINTNEXTLINE(readability-non-const-parameter): the store is a builtin
static inline bool ticket_swap(ph_ticket_ *ticket, ph_ticket_ expected, ph_ticket_ value) {
  return __atomic_compare_exchange_n(ticket, &expected, value, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
}

static inline bool ticket_is_out(ph_ticket_ ticket, const char *slot) {
  return ticket == (uintptr_t)slot || ticket == TICKET_MARK(MARK_SEEN);
}

static inline bool slot_is_out(const pool *self, slot_place place) {
  return ticket_is_out(ticket_read(place), slot_at(self, place));
}

bool allocator_is_pool(const allocator *self);

static inline bool pool_has_hand_for_each_seat(const pool *self) {
  return self->desc.shared && !self->desc.max && !self->desc.buffer;
}

// --- pool_chunks.c. Call with the lock.

// Adds room for `slots` more, or as many as `max` allows. False if it added none, or ran out of memory.
bool pool_grow(pool *self, size_t slots, bool prewarmed);
void pool_drop_chunk(pool *self, pool_chunk *dropped);

// --- pool_rows.c: the table through which the fast path finds a ticket. Call with the lock.

// The tickets that a row may be read for.
size_t pool_row_length(const pool *self);

// False if there is no memory.
bool pool_rows_start(pool *self);

// A row that cannot be added only costs speed.
void pool_rows_add(pool *self, pool_chunk *added);
void pool_rows_remove(pool *self, const pool_chunk *removed);
void pool_rows_finish(pool *self);

// --- pool_racks.c. Hold no lock.

static inline rack *rack_in_seat(const pool *self, size_t number) {
  // Pairs with the release that publishes a rack.
  return atomic_load_explicit(&self->racks[number], memory_order_acquire);
}

// NULL until the thread has given the pool a ticket.
static inline rack *pool_own_rack(const pool *self) {
  return likely(own_seat) ? rack_in_seat(self, own_seat->number) : NULL;
}

// From any thread's rack. NULL if they are empty.
ph_ticket_ *pool_racks_steal(pool *self);
void pool_racks_give(pool *self, ph_ticket_ *ticket);

// Differs from an earlier answer if a rack or the depot has gained a ticket since.
size_t pool_racks_changes(const pool *self);

// Any pool may call these, while no other thread is using it.
void pool_racks_clear(pool *self);
void pool_racks_finish(pool *self);

// --- pool_hands.c. Hold no lock, unless it says so.

// False if there is no memory.
bool pool_hands_start(pool *self);
void pool_hands_finish(pool *self);

// Makes room for the free tickets of `capacity` slots. Call with the lock.
bool pool_hands_reserve(pool *self, size_t capacity, bool prewarmed);

// The fast paths of an ordinary pool keep the top of its stack where they can reach it.
static inline ph_ticket_ ***top_of(pool *self, hand *held) {
  return self->desc.shared || self->careful ? &held->stack.top : &self->fast.top;
}

ph_ticket_ *pool_find_ticket(pool *self);
void pool_share_ticket(pool *self, ph_ticket_ *ticket);

// NULL if the pool cannot grow.
static inline ph_ticket_ *pool_take_ticket(pool *self) {
  ph_ticket_ ***top = top_of(self, &self->common);
  if (!self->desc.shared && **top) return *(*top)--;
  rack *own = self->racks ? pool_own_rack(self) : NULL;
  ph_ticket_ *ticket = own ? rack_take(own) : NULL;
  return ticket ? ticket : pool_find_ticket(self);
}

static inline void pool_give_ticket(pool *self, ph_ticket_ *ticket) {
  if (self->racks) {
    pool_racks_give(self, ticket);
  } else if (self->desc.shared) {
    pool_share_ticket(self, ticket);
  } else {
    *++*top_of(self, &self->common) = ticket;
  }
}

// Stacks the free tickets afresh, lowest address on top. No other thread is using the pool.
void pool_restock(pool *self);

// Call with the lock.
size_t pool_count_out(pool *self);

// --- pool_slots.c. Hold no lock.

// As ph_pool_free, but tells no handler.
ph_status pool_free_slot(pool *self, void *slot);

// For a pool whose objects are built once: builds or destroys those of a chunk that has none out.
bool pool_build_objects(pool *self, pool_chunk *holder);
void pool_destroy_objects(pool *self, pool_chunk *holder);
