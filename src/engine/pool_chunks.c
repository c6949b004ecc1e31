// Adds chunks to a pool and takes them away.

#include "engine/pool.h"

static void free_records(pool_chunk *holder) {
  own_free(holder->notes);
  own_free(holder->watched);
  own_free(holder->first_seen);
  own_free(holder);
}

static pool_chunk *new_records(const pool *self, size_t count) {
  size_t tickets = count + pool_row_length(self);
  pool_chunk *added = own_reserve(1, sizeof *added + tickets * sizeof *added->tickets);
  if (!added) return NULL;
  *added = (pool_chunk){.count = count};
  for (size_t index = count; index < tickets; index++) added->tickets[index] = TICKET_MARK(MARK_NOTHING);
  if (!self->careful) return added;
  added->notes = own_alloc(count, sizeof *added->notes);
  if (engine_watcher.tracker) added->watched = own_alloc(count, sizeof *added->watched);
  if (!added->notes || (engine_watcher.tracker && !added->watched)) {
    free_records(added);
    return NULL;
  }
  for (size_t index = 0; index < count; index++)
    store_relaxed(&added->notes[index].generation, self->first_generation);
  return added;
}

// Where the slots of a buffer begin.
static uintptr_t buffer_start(const pool *self) {
  return round_up((uintptr_t)self->desc.buffer + self->front, self->desc.align);
}

static size_t slots_left(pool *self) {
  size_t most = self->desc.max ? self->desc.max : SIZE_MAX;
  if (!self->desc.buffer) return most - (self->capacity - load_relaxed(&self->retired));
  uintptr_t end = (uintptr_t)self->desc.buffer + self->desc.buffer_size;
  return min_size(most, excess(end + self->front, buffer_start(self)) / self->stride) - self->capacity;
}

static bool find_memory(pool *self, pool_chunk *added, bool prewarmed) {
  size_t bytes = added->count * self->stride;
  if (self->desc.buffer) {
    added->first = (char *)buffer_start(self) + self->capacity * self->stride;
    chunk_borrow(&added->memory, &self->base, added->first - self->front, bytes);
    return true;
  }
  size_t lead = round_up(self->front, self->desc.align);
  if (!chunk_take(&added->memory, &self->base, lead + bytes, self->desc.align, prewarmed)) return false;
  added->first = added->memory.base + lead;
  return true;
}

// Gives how many slots it added.
static size_t add_chunk(pool *self, size_t slots, bool prewarmed) {
  size_t number = 0;
  while (number < POOL_CHUNKS_MAX && pool_chunk_number(self, number)) number++;
  // The rest of the last page is slots too.
  size_t lead = round_up(self->front, self->desc.align);
  size_t count = min_size(slots, min_size((size_t)1 << CHUNK_SLOT_BITS, ENGINE_BYTES_MAX / self->stride));
  count = (round_up(lead + count * self->stride, PAGE_BYTES) - lead) / self->stride;
  count = min_size(count, min_size((size_t)1 << CHUNK_SLOT_BITS, slots_left(self)));
  pool_chunk *added = count && number < POOL_CHUNKS_MAX ? new_records(self, count) : NULL;
  if (!added) return 0;
  bool has_memory = find_memory(self, added, prewarmed);
  if (!has_memory || !pool_hands_reserve(self, self->capacity + count, prewarmed)) {
    if (has_memory) chunk_give(&added->memory);
    free_records(added);
    return 0;
  }
  added->number = number;
  for (size_t index = 0; index < count; index++)
    added->tickets[index] = ~(uintptr_t)slot_at(self, (slot_place){added, index});
  self->capacity += count;
  // Pairs with the acquire in pool_chunk_number.
  atomic_store_explicit(&self->chunks[number], added, memory_order_release);
  pool_rows_add(self, added);
  return count;
}

bool pool_grow(pool *self, size_t slots, bool prewarmed) {
  slots = min_size(slots, slots_left(self));
  do {
    size_t added = add_chunk(self, slots, prewarmed);
    if (!added) return false;
    slots = excess(slots, added);
  } while (slots);
  return true;
}

void pool_drop_chunk(pool *self, pool_chunk *dropped) {
  for (size_t index = 0; self->desc.handles && index < dropped->count; index++) {
    uint32_t generation = load_relaxed(&dropped->notes[index].generation);
    if (generation > self->first_generation) self->first_generation = generation;
  }
  store_relaxed(&self->chunks[dropped->number], NULL);
  store_relaxed(&self->claiming, NULL);
  self->capacity -= dropped->count;
  pool_rows_remove(self, dropped);
  chunk_give(&dropped->memory);
  free_records(dropped);
}
