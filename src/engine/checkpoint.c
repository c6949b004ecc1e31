// Checkpoints. A pool marks the slots that are out, so that it can tell them from later ones. Of the other
// allocators only the bytes in use are noted. A tracker, if there is one, answers for malloc.

#include <string.h>

#include "engine/pool.h"
#include "engine/stats.h"
#include "engine/tag.h"

typedef struct {
  uint64_t key;
  size_t bytes;
} level;

struct ph_checkpoint {
  uint32_t number;
  uint64_t moment;
  size_t count;
  level levels[];  // in the order of the list
};

// The bytes of an allocator that should come and go with a level.
static size_t level_of(allocator *self) {
  if (allocator_is_pool(self) || self->kind->peaks_apart) return 0;
  size_t bytes = stats_of(self).in_use;
  if (!allocator_is_tag(self)) return bytes;
  return engine_watcher.tracker ? 0 : excess(bytes, load_relaxed(&self->tag->lent));
}

// A slot's holder may be freeing it meanwhile. Whichever way that falls, the slot ends up free.
static bool mark_slots(pool *self, uint32_t number) {
  FOR_EACH_CHUNK(each, self) {
    if (!each->first_seen) each->first_seen = own_alloc(each->count, sizeof *each->first_seen);
    if (!each->first_seen) return false;
    for (slot_place place = {each, 0}; place.index < load_relaxed(&each->claimed); place.index++) {
      ph_ticket_ out = (uintptr_t)slot_at(self, place);
      if (ticket_read(place) == out && ticket_swap(&each->tickets[place.index], out, TICKET_MARK(MARK_SEEN)))
        each->first_seen[place.index] = number;
    }
  }
  return true;
}

ph_checkpoint *ph_checkpoint_create(void) {
  static uint32_t last_number;  // the list's lock guards this
  engine_start();
  size_t count = 0;
  allocator *first = allocators_lock();
  for (const allocator *each = first; each; each = each->next) count++;
  ph_checkpoint *self = own_alloc(1, sizeof *self + count * sizeof *self->levels);
  bool whole = self;
  if (self) self->number = ++last_number;
  for (allocator *each = first; each && whole; each = each->next) {
    self->levels[self->count++] = (level){each->key, level_of(each)};
    allocator_lock(each);
    whole = !allocator_is_pool(each) || mark_slots(each->handle, self->number);
    allocator_unlock(each);
  }
  allocators_unlock();
  if (whole && engine_watcher.tracker) self->moment = engine_watcher.tracker->now();
  if (!whole) own_free(self);
  return whole ? self : NULL;
}

void ph_checkpoint_destroy(ph_checkpoint *self) {
  own_free(self);
}

// What is found under the locks, to be visited once they are dropped. Each allocator has one.
typedef struct survivors {
  struct survivors *next;
  char name[SHOWN_NAME_BYTES];
  size_t size, count;
  const void *blocks[];
} survivors;

// Stores up to `room` slots that are newer than a checkpoint, and gives how many there are.
static size_t find_new_slots(pool *self, uint32_t number, const void **slots, size_t room) {
  size_t count = 0;
  allocator_lock(&self->base);
  FOR_EACH_CHUNK(each, self) {
    for (slot_place place = {each, 0}; place.index < load_relaxed(&each->claimed); place.index++) {
      ph_ticket_ ticket = ticket_read(place);
      bool is_new = ticket == TICKET_MARK(MARK_SEEN) ? each->first_seen[place.index] > number
                                                     : ticket == (uintptr_t)slot_at(self, place);
      if (is_new && count++ < room) slots[count - 1] = slot_at(self, place);
    }
  }
  allocator_unlock(&self->base);
  return count;
}

// Gives how many survivors there are, even if there is no memory to list them.
static size_t gather(const ph_checkpoint *self, allocator *from, size_t bytes_before, survivors **found) {
  pool *slots = allocator_is_pool(from) ? from->handle : NULL;
  size_t size = slots ? slots->desc.size : excess(level_of(from), bytes_before);
  size_t count = slots ? find_new_slots(slots, self->number, NULL, 0) : size > 0;
  *found = count ? own_alloc(1, sizeof **found + count * sizeof(void *)) : NULL;
  if (!*found) return count;
  shown_name((*found)->name, from->name);
  (*found)->size = size;
  if (slots) count = min_size(count, find_new_slots(slots, self->number, (*found)->blocks, count));
  return (*found)->count = count;
}

typedef struct {
  ph_block_visitor *visit;
  void *context;
  size_t count;
} counting;

static void count_block(const char *name, const void *block, size_t size, void *context) {
  counting *self = context;
  self->count++;
  if (self->visit) self->visit(name, block, size, self->context);
}

size_t ph_checkpoint_visit(const ph_checkpoint *self, ph_block_visitor *visit, void *context) {
  if (!self) return 0;
  counting counted = {visit, context, 0};
  survivors *all = NULL;
  survivors **end = &all;
  size_t next_level = 0;
  for (allocator *each = allocators_lock(); each; each = each->next) {
    // Those in between have been destroyed. If none matches, this one and all after it are new.
    while (next_level < self->count && self->levels[next_level].key != each->key) next_level++;
    counted.count += gather(self, each, next_level < self->count ? self->levels[next_level].bytes : 0, end);
    if (*end) end = &(*end)->next;
  }
  allocators_unlock();
  if (engine_watcher.tracker) engine_watcher.tracker->visit_since(self->moment, count_block, &counted);
  while (all) {
    survivors *done = all;
    for (size_t i = 0; visit && i < done->count; i++) visit(done->name, done->blocks[i], done->size, context);
    all = done->next;
    own_free(done);
  }
  return counted.count;
}
