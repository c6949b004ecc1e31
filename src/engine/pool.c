// The life of a pool as a whole: create, visit, reset, trim and destroy.

#include "engine/pool.h"

#include "engine/events.h"

static pool *pool_of_base(allocator *base) {
  return CONTAINER_OF(base, pool, base);
}

static void measure(allocator *base, ph_stats *stats) {
  pool *self = pool_of_base(base);
  stats->unit = self->desc.size;
  stats->capacity = self->capacity - load_relaxed(&self->retired);
  stats->in_use = pool_count_out(self);
  stats->peak = load_relaxed(&self->peak);
}

static ph_status free_slot(allocator *base, void *slot) {
  return pool_free_slot(pool_of_base(base), slot);
}

static size_t slot_size(allocator *base) {
  return pool_of_base(base)->desc.size;
}

static void survey(allocator *base, tenant_surveyor *surveyor) {
  pool *self = pool_of_base(base);
  bool kept = self->walked || self->desc.handles;
  FOR_EACH_CHUNK(each, self) {
    surveyor->slots(surveyor, &(tenant_slots){each->first, self->stride, each->count, self->desc.size,
                                              each->watched, kept});
    for (slot_place place = {each, 0}; (kept || self->desc.reset) && place.index < each->count;
         place.index++) {
      // An object that waits to be used again still owns what it points to.
      bool waits = self->desc.reset && each->notes[place.index].used;
      if (slot_is_out(self, place) ? kept : waits)
        surveyor->root(surveyor, slot_at(self, place), self->desc.size);
    }
  }
}

static const allocator_kind pool_kind = {
    .name = "pool", .measure = measure, .free = free_slot, .block_size = slot_size, .survey = survey};

bool allocator_is_pool(const allocator *self) {
  return self->kind == &pool_kind;
}

static const char *fault_in(const ph_pool_desc *desc) {
  if (!desc->size) return "its size is 0";
  if (desc->align & (desc->align - 1)) return "its alignment is not a power of two";
  if (desc->size > ENGINE_BYTES_MAX / 2 || desc->align > ENGINE_BYTES_MAX / 2)
    return "its slots are too large";
  size_t most = ENGINE_BYTES_MAX / max_size(desc->size, desc->align);
  if (desc->prewarm > min_size(most, UINT32_MAX)) return "its prewarm is too large";
  if (desc->max && desc->prewarm > desc->max) return "its prewarm is above its max";
  if (!desc->buffer != !desc->buffer_size) return "it needs both a buffer and a buffer_size, or neither";
  if (desc->buffer_size > ENGINE_BYTES_MAX) return "its buffer_size is too large";
  return NULL;
}

static void lay_out(pool *self) {
  ph_pool_desc *desc = &self->desc;
  if (!desc->align) desc->align = min_size(desc->size & -desc->size, DEFAULT_ALIGNMENT);
  // The fast path of a shared pool knows a free ticket by its lowest bit.
  if (pool_has_hand_for_each_seat(self)) desc->align = max_size(desc->align, 2);
  // A tool must not change how many slots a buffer holds.
  bool spaced = desc->guarded || (self->base.guarded && !desc->buffer);
  self->base.guarded |= desc->guarded;
  self->careful = self->base.guarded || engine_watcher.tracker || desc->handles || desc->construct ||
                  desc->destruct || desc->reset;
  // Sanitizers see where a block ends to the byte only if it starts on a word.
  if (spaced) desc->align = max_size(desc->align, sizeof(uint64_t));
  self->front = spaced ? GUARD_BYTES : 0;
  self->stride = round_up(desc->size + 2 * self->front, desc->align);
  self->back = spaced ? min_size(self->stride - desc->size - self->front, 4 * GUARD_BYTES) : 0;
  // A leak scan cannot index slots that lie one byte apart.
  if (engine_watcher.tracker && !desc->buffer) self->stride = max_size(self->stride, 2);
  self->first_generation = 1;
}

static void take_apart(pool *self) {
  FOR_EACH_CHUNK(each, self) pool_destroy_objects(self, each);
  FOR_EACH_CHUNK(each, self) pool_drop_chunk(self, each);
  pool_rows_finish(self);
  pool_hands_finish(self);
  allocator_finish(&self->base);
  own_free(self);
}

static bool stock(pool *self) {
  size_t slots = self->desc.buffer ? SIZE_MAX : self->desc.prewarm;
  if (slots && !pool_grow(self, slots, true)) {
    if (self->desc.buffer_size < self->stride + self->desc.align && self->desc.buffer)
      descriptor_refuse(pool_kind.name, self->base.name, "its buffer holds no slot");
    return false;
  }
  FOR_EACH_CHUNK(each, self) {
    if (self->desc.prewarm && !pool_build_objects(self, each)) return false;
  }
  return true;
}

ph_pool *ph_pool_create_(const ph_pool_desc *given, size_t desc_size) {
  ph_pool_desc desc;
  if (!descriptor_copy(&desc, sizeof desc, given, desc_size, pool_kind.name)) return NULL;
  if (fault_in(&desc)) return descriptor_refuse(pool_kind.name, desc.name, fault_in(&desc));
  pool *self = own_alloc(1, sizeof *self + (desc.shared ? PH_SEATS_ * sizeof(struct ph_stack_ *) : 0));
  if (!self) return NULL;
  self->desc = desc;
  bool named = allocator_init(&self->base, &pool_kind, self, desc.name, desc.tag);
  if (desc.buffer) allocator_use_buffer(&self->base, desc.buffer, desc.buffer_size);
  lay_out(self);
  if (!named || !pool_hands_start(self) || !pool_rows_start(self) || !stock(self)) {
    take_apart(self);
    return NULL;
  }
  allocator_enlist(&self->base);
  return &self->fast;
}

bool ph_pool_fits(const ph_pool *handle, size_t size, size_t align) {
  const pool *self = (const pool *)handle;
  return self && request_is_valid(&size, &align) && size <= self->desc.size && align <= self->desc.align;
}

size_t ph_pool_visit(ph_pool *handle, void (*visit)(void *slot, void *context), void *context) {
  pool *self = pool_of(handle);
  size_t out = 0;
  if (!self) return 0;
  if (visit) self->walked = true;
  FOR_EACH_CHUNK(each, self) {
    for (slot_place place = {each, 0}; place.index < load_relaxed(&each->claimed); place.index++) {
      if (!slot_is_out(self, place)) continue;
      out++;
      if (visit) visit(slot_at(self, place), context);
    }
  }
  return out;
}

static void free_carefully(void *slot, void *context) {
  pool *self = context;
  ph_status status = pool_free_slot(self, slot);
  if (status != PH_OK) event_unseen_misuse(&self->base, status, slot);
}

void ph_pool_reset(ph_pool *handle) {
  pool *self = pool_of(handle);
  if (!self) return;
  if (self->careful) {
    ph_pool_visit(handle, free_carefully, self);
  } else {
    FOR_EACH_CHUNK(each, self) {
      size_t claimed = load_relaxed(&each->claimed);
      for (slot_place place = {each, 0}; place.index < claimed; place.index++)
        ticket_write(place, ~(uintptr_t)slot_at(self, place));
    }
  }
  pool_restock(self);
}

// A well-worn chunk stays, since its successors would start with their generations half used.
static bool may_go(pool *self, pool_chunk *holder) {
  for (slot_place place = {holder, 0}; place.index < holder->count; place.index++) {
    if (ticket_read(place) != ~(uintptr_t)slot_at(self, place)) return false;
    if (self->desc.handles && load_relaxed(&holder->notes[place.index].generation) > UINT32_MAX / 2)
      return false;
  }
  return true;
}

// The destructors of one chunk may have emptied another, whose own have not run.
static bool holds_objects(const pool *self, const pool_chunk *holder) {
  for (size_t index = 0; self->desc.reset && self->desc.destruct && index < holder->count; index++) {
    if (holder->notes[index].used) return true;
  }
  return false;
}

size_t ph_pool_trim(ph_pool *handle) {
  pool *self = pool_of(handle);
  if (!self || self->desc.buffer) return 0;
  // A destructor may free slots of this pool, so the stacks stay whole until all have run.
  FOR_EACH_CHUNK(each, self) {
    if (may_go(self, each)) pool_destroy_objects(self, each);
  }
  size_t bytes = 0;
  allocator_lock(&self->base);
  FOR_EACH_CHUNK(each, self) {
    if (!may_go(self, each) || holds_objects(self, each)) continue;
    bytes += each->memory.size;
    pool_drop_chunk(self, each);
  }
  allocator_unlock(&self->base);
  if (bytes) pool_restock(self);
  return bytes;
}

size_t ph_pool_destroy(ph_pool *handle) {
  pool *self = pool_of(handle);
  if (!self) return 0;
  size_t out = ph_pool_visit(handle, NULL, NULL);
  if (out) event_still_live(&self->base, out);
  if (self->careful) ph_pool_visit(handle, free_carefully, self);
  allocator_delist(&self->base);
  take_apart(self);
  return out;
}
