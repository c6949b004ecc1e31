// What happens to one slot as it leaves its pool and comes back: checks, guards, objects and generations.

#include <string.h>

#include "engine/events.h"
#include "engine/pool.h"
#include "engine/tag.h"
#include "os/sanitizers.h"

ALWAYS_INLINE pool_chunk *chunk_holding(pool *self, const void *address) {
  if (!self->desc.buffer) {
    chunk *holder = chunk_at(address);
    return holder && holder->owner == &self->base ? (pool_chunk *)holder : NULL;
  }
  FOR_EACH_CHUNK(each, self) {
    if ((uintptr_t)address - (uintptr_t)each->memory.base < each->memory.size) return each;
  }
  return NULL;
}

// Gives the slot that holds an address, or no chunk.
ALWAYS_INLINE slot_place place_of(pool *self, const void *address) {
  pool_chunk *holder = chunk_holding(self, address);
  size_t index = holder ? ((uintptr_t)address - (uintptr_t)holder->first) / self->stride : 0;
  return holder && index < holder->count ? (slot_place){holder, index} : (slot_place){0};
}

ALWAYS_INLINE guarded_block guarded_slot(const pool *self, slot_place place) {
  watch_note *note = place.chunk->watched ? &place.chunk->watched[place.index] : NULL;
  return (guarded_block){slot_at(self, place), self->desc.size, self->front, self->back, note};
}

// Gives false if the object could not be constructed.
ALWAYS_INLINE bool open_slot(pool *self, slot_place place) {
  slot_note *note = &place.chunk->notes[place.index];
  guarded_block slot = guarded_slot(self, place);
  bool built = self->desc.reset && note->used;
  if (engine_is_sanitized) os_sanitizer_acquire(note);
  if (self->base.guarded) {
    if (note->used && !built && !guard_poison_is_whole(&self->base, slot))
      event_unseen_misuse(&self->base, PH_USE_AFTER_FREE, slot.start);
    guard_open(&self->base, slot, built);
  } else if (slot.note && !built) {
    // A pointer left over from an earlier use would make a lost block look reachable.
    memset(slot.start, 0, slot.size);
  }
  note->used = built || !self->desc.construct || self->desc.construct(slot.start, self->desc.context);
  if (!note->used && self->base.guarded) guard_close(slot, false);
  return note->used;
}

ALWAYS_INLINE void close_slot(pool *self, slot_place place) {
  if (self->base.guarded) guard_close(guarded_slot(self, place), self->desc.reset);
  if (engine_is_sanitized) os_sanitizer_release(&place.chunk->notes[place.index]);
}

static size_t counted_size(const pool *self) {
  return self->desc.buffer ? 0 : self->desc.size;
}

static bool prepare(pool *self, const ph_ticket_ *ticket) {
  // Handles alone need nothing until the slot is freed.
  if (!self->base.guarded && !self->desc.construct && !self->desc.reset && !engine_watcher.tracker)
    return true;
  void *slot = (void *)~__atomic_load_n(ticket, __ATOMIC_RELAXED);
  pool_chunk *holder = chunk_holding(self, slot);
  size_t index = (size_t)(ticket - holder->tickets);
  if (!open_slot(self, (slot_place){holder, index})) return false;
  if (holder->watched)
    engine_watcher.tracker->born(&holder->watched[index], self->base.label, slot, counted_size(self));
  return true;
}

// Two frees of one slot that race through the fast path both stack its ticket. The second is dropped here.
static bool is_duplicate(pool *self, const ph_ticket_ *ticket) {
  ph_ticket_ held = __atomic_load_n(ticket, __ATOMIC_RELAXED);
  if (likely(held & 1 || !pool_has_hand_for_each_seat(self))) return false;
  event_unseen_misuse(&self->base, PH_DOUBLE_FREE, held == TICKET_MARK(MARK_SEEN) ? NULL : (void *)held);
  return true;
}

NOINLINE static void *alloc_slot(pool *self) {
  ph_ticket_ *ticket = NULL;
  while (!(ticket = pool_take_ticket(self)) || is_duplicate(self, ticket)) {
    if (!ticket && !event_out_of_memory(&self->base, self->desc.size)) return NULL;
  }
  void *slot = !self->careful || prepare(self, ticket) ? ph_ticket_issue_(ticket) : NULL;
  if (!slot) pool_give_ticket(self, ticket);
  tag_settle(self->base.tag);
  return slot;
}

// The inline paths are closed to a pool with racks, so its usual cases come first here.
static bool has_plain_racks(const pool *self) {
  return self->racks && !self->careful;
}

void *ph_pool_alloc_(ph_pool *handle) {
  pool *self = pool_of(handle);
  if (!self) return NULL;
  rack *own = has_plain_racks(self) ? pool_own_rack(self) : NULL;
  ph_ticket_ *ticket = own ? rack_take(own) : NULL;
  return ticket ? ph_ticket_issue_(ticket) : alloc_slot(self);
}

// Marks a slot as free, so that of two frees only one goes on.
static bool call_in(pool *self, slot_place place, const char *slot) {
  for (ph_ticket_ ticket; ticket_is_out(ticket = ticket_read(place), slot);) {
    if (!self->desc.shared) ticket_write(place, ~(uintptr_t)slot);
    if (!self->desc.shared || ticket_swap(&place.chunk->tickets[place.index], ticket, ~(uintptr_t)slot))
      return true;
  }
  return false;
}

// Says why `pointer` is no slot that is out.
COLD static ph_status refuse(pool *self, const void *pointer, slot_place place) {
  guarded_block slot = place.chunk ? guarded_slot(self, place) : (guarded_block){0};
  bool is_own = chunk_holding(self, pointer) ||
                (uintptr_t)pointer - (uintptr_t)self->desc.buffer < self->desc.buffer_size;
  ph_status status = !is_own                 ? chunk_blame_stranger(pointer)
                     : slot.start == pointer ? PH_DOUBLE_FREE
                                             : PH_INTERIOR;
  return event_show_tracker(&self->base, (watched_misuse){status, pointer, slot.start, slot.size, slot.note});
}

// Gives false if the slot has used up its generations.
static bool next_generation(pool *self, slot_place place) {
  _Atomic uint32_t *generation = &place.chunk->notes[place.index].generation;
  uint32_t next = load_relaxed(generation) + 1;
  store_relaxed(generation, next);
  if (next < UINT32_MAX) return true;
  ticket_write(place, TICKET_MARK(MARK_RETIRED));
  atomic_fetch_add_explicit(&self->retired, 1, memory_order_relaxed);
  return false;
}

ph_status pool_free_slot(pool *self, void *slot) {
  slot_place place = place_of(self, slot);
  if (!place.chunk || slot_at(self, place) != slot || !call_in(self, place, slot))
    return refuse(self, slot, place);
  ph_status status = PH_OK;
  if (self->careful) {
    bool reusable = !self->desc.handles || next_generation(self, place);
    void (*end_use)(void *, void *) = self->desc.reset ? self->desc.reset : self->desc.destruct;
    if (end_use) end_use(slot, self->desc.context);
    if (self->base.guarded) status = guard_check(&self->base, guarded_slot(self, place));
    if (place.chunk->watched)
      engine_watcher.tracker->died(&place.chunk->watched[place.index], counted_size(self));
    close_slot(self, place);
    if (!reusable) return status;
  }
  pool_give_ticket(self, &place.chunk->tickets[place.index]);
  return status;
}

ALWAYS_INLINE bool free_to_rack(pool *self, void *slot) {
  if (!has_plain_racks(self)) return false;
  uintptr_t address = (uintptr_t)slot;
  ph_ticket_ *ticket = ph_shared_ticket_(&self->fast, address);
  if (!ticket_swap(ticket, address, ~address)) return false;
  rack *own = pool_own_rack(self);
  if (unlikely(!own || !rack_put(own, ticket))) pool_racks_give(self, ticket);
  return true;
}

ph_status ph_pool_free_(ph_pool *handle, void *slot) {
  if (!handle || !slot) return PH_NULL;
  if (free_to_rack(pool_of(handle), slot)) return PH_OK;
  ph_status status = pool_free_slot(pool_of(handle), slot);
  return status == PH_OK ? PH_OK : event_misuse(allocator_of(handle), status, slot);
}

bool ph_pool_offer_(ph_pool *handle, void *block) {
  if (!handle || !chunk_holding(pool_of(handle), block)) return false;
  ph_status status = pool_free_slot(pool_of(handle), block);
  if (status != PH_OK) event_unseen_misuse(allocator_of(handle), status, block);
  return true;
}

bool pool_build_objects(pool *self, pool_chunk *holder) {
  for (size_t index = 0; self->desc.reset && index < holder->count; index++) {
    if (!open_slot(self, (slot_place){holder, index})) return false;
    close_slot(self, (slot_place){holder, index});
  }
  return true;
}

void pool_destroy_objects(pool *self, pool_chunk *holder) {
  for (size_t index = 0; self->desc.reset && self->desc.destruct && index < holder->count; index++) {
    if (!holder->notes[index].used) continue;
    guarded_block slot = guarded_slot(self, (slot_place){holder, index});
    if (self->base.guarded) guard_open(&self->base, slot, true);
    holder->notes[index].used = false;
    self->desc.destruct(slot.start, self->desc.context);
  }
}

// The key keeps another pool's handles from looking like this one's.
ph_handle ph_pool_handle(ph_pool *handle, const void *slot) {
  pool *self = pool_of(handle);
  if (!self || !self->desc.handles) return 0;
  slot_place place = place_of(self, slot);
  if (!place.chunk || slot_at(self, place) != slot || !slot_is_out(self, place)) return 0;
  uint32_t number = (uint32_t)((place.chunk->number << CHUNK_SLOT_BITS | place.index) ^ self->base.key);
  return (uint64_t)load_relaxed(&place.chunk->notes[place.index].generation) << 32 | number;
}

void *ph_pool_resolve(ph_pool *handle, ph_handle named) {
  pool *self = pool_of(handle);
  if (!self || !self->desc.handles) return NULL;
  uint32_t number = (uint32_t)(named ^ self->base.key);
  slot_place place = {pool_chunk_number(self, number >> CHUNK_SLOT_BITS), number % (1U << CHUNK_SLOT_BITS)};
  bool current = place.chunk && place.index < place.chunk->count && slot_is_out(self, place) &&
                 load_relaxed(&place.chunk->notes[place.index].generation) == named >> 32;
  return current ? slot_at(self, place) : NULL;
}
