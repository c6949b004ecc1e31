#include "track/check/quarantine.h"

#include "heap/tool.h"
#include "track/scan/roots.h"

static _Atomic size_t total;  // changed under the lock

enum { TYPICAL_SLOT_BYTES = 64, BATCHES_PER_LONG_WAIT = 16 };
#define LONG_WAIT_BYTES_MIN (8 * MIB)

quarantine short_wait, long_wait;
static quarantine_release *release;
static bool varying;

static bool start(quarantine *self, size_t limit, size_t capacity) {
  // Room for a batch beyond the capacity lets it come in before others leave.
  *self = (quarantine){.limit = limit, .capacity = capacity + 2 * (size_t)QUARANTINE_BATCH};
  size_t bytes = round_up(self->capacity * sizeof *self->ring, os_page_size());
  self->ring = os_map_sparse(bytes);
  if (self->ring) roots_leave_out(self->ring, bytes);
  return self->ring;
}

bool quarantines_start(size_t limit, bool vary, quarantine_release *releaser) {
  release = releaser;
  varying = vary;
  size_t longer = limit ? max_size(limit, LONG_WAIT_BYTES_MIN) : 0;
  return start(&short_wait, limit, limit / TYPICAL_SLOT_BYTES) &&
         start(&long_wait, longer, longer / (vary ? 2 * TYPICAL_SLOT_BYTES : PAGE_BYTES));
}

bool quarantine_start_long(quarantine *self, size_t least_bytes) {
  return start(self, long_wait.limit, long_wait.limit / least_bytes);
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
    // They have left the processor's cache while they waited.
    for (const held_block *held = leaving; held < leaving + leaving_count; held++) {
      __builtin_prefetch(held->slot, 1);
      __builtin_prefetch((char *)held->slot + min_size(held->bytes / 2, 2 * (size_t)CACHE_LINE_BYTES), 1);
      __builtin_prefetch((char *)held->slot + held->bytes - 1, 1);
    }
    release(leaving, leaving_count);
    released += leaving_count;
  }
  return released;
}

void quarantine_add_now(quarantine *self, const held_block *blocks, size_t count) {
  exchange(self, blocks, count, self->limit);
}

void quarantine_add_batch(quarantine_batch *batch) {
  bool waits_long = varying && ++batch->number % BATCHES_PER_LONG_WAIT == 0;
  quarantine_add_now(waits_long ? &long_wait : &short_wait, batch->blocks, batch->count);
  batch->bytes = batch->count = 0;
}

void quarantine_add_slowly(void *slot, size_t bytes) {
  quarantine_add_now(&short_wait, &(held_block){slot, bytes}, 1);
  heap_tool_equip(sizeof(quarantine_batch));
}

bool quarantine_empty(quarantine *self) {
  return exchange(self, NULL, 0, 0);
}

bool quarantines_empty(void) {
  bool any = quarantine_empty(&short_wait);
  return quarantine_empty(&long_wait) || any;
}

size_t quarantine_total(void) {
  return load_relaxed(&total);
}
