#include "engine/pile.h"

#include <string.h>

#include "engine/events.h"

// Guards get a pile that grows, so that they take nothing from its max. A buffer has none.
static bool is_one_chunk(const pile *self) {
  return self->owner->buffer || (self->max && !self->owner->guarded);
}

static uintptr_t end_of(const pile *self) {
  if (!self->current) return 0;
  return (uintptr_t)self->current->memory.base +
         (is_one_chunk(self) ? self->max : self->current->memory.size);
}

static void move_to(pile *self, pile_chunk *top, size_t position) {
  self->current = top;
  self->origin = (uintptr_t)top->memory.base - top->start;
  self->window->at = self->origin + position;
  if (!self->owner->guarded) self->window->end = end_of(self);
}

RACY size_t pile_bytes(const pile *self) {
  if (self->owner->guarded) return self->entry_count ? self->entries[self->entry_count - 1].plain_end : 0;
  return min_size(self->window->at - self->origin, self->capacity);
}

static pile_chunk *new_chunk(pile *self, size_t size, bool prewarmed) {
  pile_chunk *added = own_alloc(1, sizeof *added);
  if (added && self->owner->buffer) {
    chunk_borrow(&added->memory, self->owner, self->owner->buffer, size);
  } else if (!added || !chunk_take(&added->memory, self->owner, size, 1, prewarmed)) {
    own_free(added);
    return NULL;
  }
  self->capacity += added->memory.size;
  return added;
}

static size_t drop_chunks(pile *self, pile_chunk **list) {
  size_t before = self->capacity;
  while (*list) {
    pile_chunk *dropped = *list;
    *list = dropped->below;
    self->capacity -= dropped->memory.size;
    chunk_give(&dropped->memory);
    own_free(dropped);
  }
  return before - self->capacity;
}

bool pile_start(pile *self, size_t size, size_t prewarm) {
  pile_chunk *first = new_chunk(self, size, prewarm >= size);
  if (!first) return false;
  if (prewarm < size && !self->owner->guarded && !self->owner->buffer) memset(first->memory.base, 0, prewarm);
  move_to(self, first, 0);
  return true;
}

// Moves on to a chunk of at least `needed` bytes.
static bool climb(pile *self, size_t needed) {
  pile_chunk **link = &self->spare;
  while (*link && (*link)->memory.size < needed) link = &(*link)->below;
  pile_chunk *next = *link;
  if (next) {
    *link = next->below;
  } else {
    // One chunk replaces the spares, or ever larger blocks would leave a trail of them.
    size_t size = chunk_next_size(self->capacity);
    size = max_size(size, drop_chunks(self, &self->spare));
    // What is left of a budget may still hold a smaller chunk.
    for (; !next && size > needed; size /= 4) next = new_chunk(self, size, false);
    if (!next && !(next = new_chunk(self, needed, false))) return false;
  }
  next->below = self->current;
  next->start = pile_position(self);
  move_to(self, next, next->start);
  return true;
}

static char *carve(pile *self, size_t front, size_t size, size_t align) {
  for (;;) {
    uintptr_t at = self->window->at;
    size_t padding = front + (-(at + front) & (align - 1));
    if (padding + size <= end_of(self) - at) {
      self->window->at = at + padding + size;
      return (char *)at + padding;
    }
    if (is_one_chunk(self) || !climb(self, round_up(front, align) + excess(align, PAGE_BYTES) + size))
      return NULL;
  }
}

static bool make_room_for_entry(pile *self) {
  enum { FIRST_ENTRIES = 64 };
  if (self->entry_count < self->entry_room) return true;
  size_t room = max_size(2 * self->entry_room, FIRST_ENTRIES);
  pile_entry *entries = own_alloc(room, sizeof *entries);
  if (!entries) return false;
  if (self->entries) memcpy(entries, self->entries, self->entry_count * sizeof *entries);
  own_free(self->entries);
  self->entries = entries;
  self->entry_room = room;
  return true;
}

static char *carve_guarded(pile *self, size_t size, size_t align, const watch_note *note) {
  uintptr_t base = (uintptr_t)self->owner->buffer;
  size_t plain_end = round_up(base + pile_bytes(self), align) - base + size;
  if ((self->max && plain_end > self->max) || !make_room_for_entry(self)) return NULL;
  size_t guard = base ? 0 : GUARD_BYTES;
  // Sanitizers see where a block ends to the byte only if it starts on a word.
  char *start = carve(self, guard, size + guard, base ? align : max_size(align, sizeof(uint64_t)));
  if (!start) return NULL;
  guarded_block block = {start, size, guard, guard, NULL};
  guard_open(self->owner, block, false);
  self->entries[self->entry_count++] =
      (pile_entry){.block = block, .end = pile_position(self), .plain_end = plain_end, .note = *note};
  return start;
}

void *pile_alloc(pile *self, size_t size, size_t align) {
  watch_note note = {0};
  if (self->owner->guarded && engine_watcher.tracker)
    engine_watcher.tracker->born(&note, self->owner->label, NULL, 0);
  allocator_lock(self->owner);
  char *block = self->owner->guarded ? carve_guarded(self, size, align, &note) : carve(self, 0, size, align);
  allocator_unlock(self->owner);
  return block;
}

static void note_peak(pile *self) {
  self->peak = max_size(self->peak, pile_bytes(self));
}

// Whether a block and what follows it end where the next would start, in the current chunk.
static bool is_on_top(const pile *self, const char *block, size_t extent) {
  return self->current && block >= self->current->memory.base &&
         (uintptr_t)block + extent == self->window->at;
}

static bool resize_guarded_top(pile *self, const char *block, size_t size) {
  pile_entry *top = self->entry_count ? &self->entries[self->entry_count - 1] : NULL;
  if (!top || top->block.start != block || !is_on_top(self, block, top->block.size + top->block.back) ||
      size + top->block.back > end_of(self) - (uintptr_t)block)
    return false;
  size_t plain_end = top->plain_end - top->block.size + size;
  // A broken guard stays as it is, for the rewind to find.
  if ((self->max && plain_end > self->max) || guard_check(self->owner, top->block) != PH_OK) return false;
  guard_close(top->block, true);
  top->block.size = size;
  guard_open(self->owner, top->block, true);
  self->window->at = (uintptr_t)block + size + top->block.back;
  top->end = pile_position(self);
  top->plain_end = plain_end;
  return true;
}

bool pile_resize_top(pile *self, char *block, size_t old_size, size_t size) {
  note_peak(self);
  if (self->owner->guarded) return resize_guarded_top(self, block, size);
  uintptr_t start = (uintptr_t)block;
  if (!is_on_top(self, block, old_size) || size > end_of(self) - start) return false;
  self->window->at = start + size;
  return true;
}

static void expire_entries(pile *self, size_t position) {
  while (self->entry_count && self->entries[self->entry_count - 1].end > position) {
    allocator_lock(self->owner);
    pile_entry entry = self->entries[--self->entry_count];
    allocator_unlock(self->owner);
    guarded_block block = entry.block;
    block.note = &entry.note;
    ph_status status = guard_check(self->owner, block);
    if (status != PH_OK) event_unseen_misuse(self->owner, status, block.start);
    guard_close(block, false);
  }
}

void pile_rewind(pile *self, size_t position) {
  if (!self->current) return;
  note_peak(self);
  if (self->entry_count) expire_entries(self, position);
  pile_chunk *top = self->current;
  if (!top->below || (position && position >= top->start)) {
    self->window->at = self->origin + position;
    return;
  }
  allocator_lock(self->owner);
  while (top->below && (!position || position < top->start)) {
    pile_chunk *below = top->below;
    top->below = self->spare;
    self->spare = top;
    top = below;
  }
  move_to(self, top, position);
  allocator_unlock(self->owner);
}

void pile_survey(const pile *self, tenant_surveyor *surveyor) {
  size_t end = pile_position(self);
  for (const pile_chunk *each = self->current; each; end = each->start, each = each->below)
    surveyor->root(surveyor, each->memory.base, min_size(excess(end, each->start), each->memory.size));
}

static size_t drop_all(pile *self) {
  *self->window = (struct ph_window_){0};
  self->origin = 0;
  return drop_chunks(self, &self->spare) + drop_chunks(self, &self->current);
}

size_t pile_trim(pile *self) {
  if (is_one_chunk(self)) return 0;
  return pile_position(self) ? drop_chunks(self, &self->spare) : drop_all(self);
}

void pile_finish(pile *self) {
  drop_all(self);
  own_free(self->entries);
}
