// A ring: records that follow each other through one chunk, each a header and a block. A record that does
// not fit before the end starts a new lap. A position counts the bytes of all records so far, modulo a word.

#include "engine/chunk.h"
#include "engine/events.h"
#include "engine/guard.h"
#include "os/sanitizers.h"

#define DEFAULT_RING_BYTES MIB
enum { RECORD_ALIGNMENT = 16 };

typedef struct {
  _Alignas(RECORD_ALIGNMENT) size_t lead;  // from the header to the block
  size_t size;
} header;

struct ph_ring {
  void *record;
  char *start;
  size_t room;
  size_t nominal_room;  // without what was added for guards
  size_t guard;
  chunk memory;
  allocator base;

  // The producer writes these.
  _Alignas(CACHE_LINE_BYTES) _Atomic size_t head;
  _Atomic size_t lap;  // the position of `start` in its current lap
  size_t previous_lap;
  size_t seen_tail;
  _Atomic size_t peak;

  // The consumer writes these.
  _Alignas(CACHE_LINE_BYTES) _Atomic size_t tail;
  size_t tail_lap;
};

static void measure(allocator *base, ph_stats *stats) {
  const ph_ring *self = base->handle;
  size_t tail = load_relaxed(&self->tail);
  stats->capacity = self->room;
  stats->in_use = min_size(load_relaxed(&self->head) - tail, self->room);
  stats->peak = load_relaxed(&self->peak);
}

static void survey(allocator *base, tenant_surveyor *surveyor) {
  const ph_ring *self = base->handle;
  size_t in_use = load_relaxed(&self->head) - load_relaxed(&self->tail);
  size_t lap = load_relaxed(&self->lap);
  size_t offset = load_relaxed(&self->head) - lap;
  size_t in_this_lap = min_size(in_use, offset);
  size_t in_last_lap = in_use - in_this_lap;
  surveyor->root(surveyor, self->start + offset - in_this_lap, in_this_lap);
  surveyor->root(surveyor, self->start + (lap - self->previous_lap) - in_last_lap, in_last_lap);
}

static const allocator_kind ring_kind = {.name = "ring", .measure = measure, .survey = survey};

static bool find_memory(ph_ring *self, const ph_ring_desc *desc) {
  if (desc->buffer) {
    allocator_use_buffer(&self->base, desc->buffer, desc->size);
    chunk_borrow(&self->memory, &self->base, desc->buffer, desc->size);
    self->start = (char *)round_up((uintptr_t)desc->buffer, RECORD_ALIGNMENT);
    size_t skipped = (size_t)(self->start - (char *)desc->buffer);
    self->room = self->nominal_room = round_down(excess(desc->size, skipped), RECORD_ALIGNMENT);
    return true;
  }
  self->guard = self->base.guarded ? GUARD_BYTES : 0;
  self->nominal_room = round_up(desc->size, RECORD_ALIGNMENT);
  // Guards at most double a record, and must not fill the ring sooner.
  self->room = self->nominal_room << self->base.guarded;
  if (!chunk_take(&self->memory, &self->base, self->room, 1, true)) return false;
  self->start = self->memory.base;
  return true;
}

ph_ring *ph_ring_create_(const ph_ring_desc *given, size_t desc_size) {
  ph_ring_desc desc;
  if (!descriptor_copy(&desc, sizeof desc, given, desc_size, ring_kind.name)) return NULL;
  if (!desc.size && !desc.buffer) desc.size = DEFAULT_RING_BYTES;
  if (desc.size > ENGINE_BYTES_MAX) return descriptor_refuse(ring_kind.name, desc.name, "it is too large");
  if (desc.size < 2 * sizeof(header))
    return descriptor_refuse(ring_kind.name, desc.name, "it holds no block");
  ph_ring *self = own_alloc(1, sizeof *self);
  if (!self) return NULL;
  if (!allocator_init(&self->base, &ring_kind, self, desc.name, desc.tag) || !find_memory(self, &desc)) {
    allocator_finish(&self->base);
    own_free(self);
    return NULL;
  }
  allocator_enlist(&self->base);
  return self;
}

static size_t record_bytes(const ph_ring *self, header record) {
  return round_up(record.lead + record.size + self->guard, RECORD_ALIGNMENT);
}

static header header_for(const ph_ring *self, size_t offset, size_t size, size_t align) {
  uintptr_t at = (uintptr_t)self->start + offset;
  size_t least = sizeof(header) + self->guard;
  return (header){least + (-(at + least) & (align - 1)), size};
}

static guarded_block guarded(const ph_ring *self, size_t offset, header record) {
  return (guarded_block){self->start + offset + record.lead, record.size, self->guard, self->guard, NULL};
}

// Finds the offset of a new record, starting a lap if need be. False if it does not fit.
static bool place(ph_ring *self, size_t head, size_t tail, size_t size, size_t align, size_t *offset) {
  size_t lap = load_relaxed(&self->lap);
  *offset = head - lap;
  bool tail_is_behind = head - tail > head - lap;
  size_t end = tail_is_behind ? tail - self->previous_lap : self->room;
  if (record_bytes(self, header_for(self, *offset, size, align)) <= end - *offset) return true;
  end = tail == head ? self->room : tail - lap;
  if (tail_is_behind || record_bytes(self, header_for(self, 0, size, align)) > end) return false;
  self->previous_lap = lap;
  store_relaxed(&self->lap, head);
  *offset = 0;
  return true;
}

void *ph_ring_alloc(ph_ring *self, size_t size, size_t align) {
  if (!self) return NULL;
  if (!request_is_valid(&size, &align) || size + sizeof(header) > self->nominal_room)
    return count_failure(&self->base);
  size_t head = load_relaxed(&self->head);
  size_t offset = 0;
  // The consumer's line is read only when the last sight of it is not enough, or could set a false peak.
  if (head - self->seen_tail + size + sizeof(header) > load_relaxed(&self->peak) ||
      !place(self, head, self->seen_tail, size, align, &offset)) {
    // Pairs with the release in ph_ring_free.
    self->seen_tail = atomic_load_explicit(&self->tail, memory_order_acquire);
    if (engine_is_sanitized) os_sanitizer_acquire(&self->tail);
    if (!place(self, head, self->seen_tail, size, align, &offset)) return count_failure(&self->base);
  }
  header record = header_for(self, offset, size, align);
  header *stored = (header *)(void *)(self->start + offset);
  if (engine_is_sanitized) os_sanitizer_show(stored, sizeof *stored, true);
  *stored = record;
  if (self->base.guarded) guard_open(&self->base, guarded(self, offset, record), false);
  head += record_bytes(self, record);
  if (head - self->seen_tail > load_relaxed(&self->peak)) store_relaxed(&self->peak, head - self->seen_tail);
  // Pairs with the acquire in ph_ring_free.
  atomic_store_explicit(&self->head, head, memory_order_release);
  return (char *)stored + record.lead;
}

// Why a pointer that is not the oldest block is refused.
static ph_status blame(ph_ring *self, const char *block, size_t head, size_t tail) {
  if ((uintptr_t)block - (uintptr_t)self->memory.base >= self->memory.size)
    return chunk_blame_stranger(block);
  for (size_t lap = self->tail_lap; tail != head;) {
    if (tail == load_relaxed(&self->lap)) lap = tail;
    const header *record = (const header *)(void *)(self->start + (tail - lap));
    size_t bytes = record_bytes(self, *record);
    // A write past the end of the block before it can have damaged a header.
    if (!bytes || bytes > head - tail || bytes > self->room - (tail - lap)) return PH_OUT_OF_ORDER;
    if (block == (const char *)record + record->lead) return PH_OUT_OF_ORDER;
    if ((uintptr_t)block - (uintptr_t)record < bytes) return PH_INTERIOR;
    tail += bytes;
  }
  return PH_DOUBLE_FREE;
}

static ph_status refuse(ph_ring *self, const char *block, size_t head, size_t tail) {
  watched_misuse found = {.status = blame(self, block, head, tail), .address = block};
  return event_misuse(&self->base, event_show_tracker(&self->base, found), block);
}

ph_status ph_ring_free(ph_ring *self, void *block) {
  if (!self || !block) return PH_NULL;
  size_t head = atomic_load_explicit(&self->head, memory_order_acquire);
  size_t tail = load_relaxed(&self->tail);
  if (tail == head) return refuse(self, block, head, tail);
  if (tail == load_relaxed(&self->lap)) self->tail_lap = tail;
  size_t offset = tail - self->tail_lap;
  header record = *(const header *)(void *)(self->start + offset);
  if ((uintptr_t)block - (uintptr_t)self->start - offset != record.lead || record.size > self->room ||
      record_bytes(self, record) > min_size(head - tail, self->room - offset))
    return refuse(self, block, head, tail);
  ph_status status = PH_OK;
  if (self->base.guarded) {
    status = guard_check(&self->base, guarded(self, offset, record));
    guard_close(guarded(self, offset, record), false);
    if (engine_is_sanitized) os_sanitizer_release(&self->tail);
  }
  atomic_store_explicit(&self->tail, tail + record_bytes(self, record), memory_order_release);
  return status == PH_OK ? PH_OK : event_misuse(&self->base, status, block);
}

void ph_ring_destroy(ph_ring *self) {
  if (!self) return;
  allocator_delist(&self->base);
  chunk_give(&self->memory);
  allocator_finish(&self->base);
  own_free(self);
}
