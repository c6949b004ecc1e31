#include "track/check/quarantine.h"

#include "heap/tool.h"
#include "track/scan/roots.h"

static _Atomic size_t total;  // changed under the lock

bool quarantine_start(quarantine *self, size_t limit, size_t capacity, quarantine_release *release) {
  // Room for a batch beyond the capacity lets it come in before others leave.
  *self =
      (quarantine){.release = release, .limit = limit, .capacity = capacity + 2 * (size_t)QUARANTINE_BATCH};
  size_t bytes = round_up(self->capacity * sizeof *self->ring, os_page_size());
  self->ring = os_map_sparse(bytes);
  if (self->ring) roots_leave_out(self->ring, bytes);
  return self->ring;
}

static size_t wrapped(const quarantine *self, size_t index) {
  return index >= self->capacity ? index - self->capacity : index;
}

// Call with the lock. It takes up to a batch, and always enough to leave room for the next one.
static size_t take_oldest(quarantine *self, size_t limit, held_block leaving[QUARANTINE_BATCH]) {
  size_t crowded = excess(self->count + QUARANTINE_BATCH, self->capacity);
  size_t count = 0;
  size_t bytes = self->bytes;
  size_t oldest = self->oldest;
  for (; count < QUARANTINE_BATCH && (bytes > limit || count < crowded); count++) {
    leaving[count] = self->ring[oldest];
    bytes -= leaving[count].bytes;
    oldest = wrapped(self, oldest + 1);
  }
  self->bytes = bytes;
  self->oldest = oldest;
  self->count -= count;
  return count;
}

// A signal handler that has interrupted the heap can take no lock, and its blocks are never reused.
static size_t exchange(quarantine *self, const held_block *blocks, size_t count, size_t limit) {
  held_block leaving[QUARANTINE_BATCH];
  size_t released = 0;
  for (bool more = true; more; count = 0) {
    thread_cache *cache;
    if (!heap_tool_enter(&cache)) break;
    size_t end = self->oldest + self->count;
    size_t bytes = 0;
    for (size_t index = 0; index < count; index++) {
      self->ring[wrapped(self, end + index)] = blocks[index];
      bytes += blocks[index].bytes;
    }
    size_t others = load_relaxed(&total) - self->bytes;
    self->bytes += bytes;
    self->count += count;
    size_t leaving_count = take_oldest(self, limit, leaving);
    store_relaxed(&total, others + self->bytes);
    more = self->bytes > limit;
    heap_tool_leave(cache);
    self->release(leaving, leaving_count);
    released += leaving_count;
  }
  return released;
}

void quarantine_add_now(quarantine *self, const held_block *blocks, size_t count) {
  exchange(self, blocks, count, self->limit);
}

NOINLINE void quarantine_add_slowly(quarantine *self, void *slot, size_t bytes) {
  quarantine_add_now(self, &(held_block){slot, bytes}, 1);
  heap_tool_equip(sizeof(quarantine_batch));
}

bool quarantine_empty(quarantine *self) {
  return exchange(self, NULL, 0, 0);
}

size_t quarantine_total(void) {
  return load_relaxed(&total);
}
