// Records walks for guesses.h. When a thread's recordings fill their room, all of them are dropped.

#include "track/stacks/guesses.h"

#include <string.h>

#include "track/stacks/tables_lock.h"

// Most threads allocate little, so tables come late and start small.
enum {
  WALKS_BEFORE_TABLES = 256,
  FIRST_ROOM_BYTES = 64 << 10,
  LARGEST_ROOM_BYTES = 1 << 20,
  ROOM_GROWTH = 4
};

void guesses_forget(guesses *self) {
  if (self->tables && self->used != sizeof(recording)) memset(self->tables, 0, sizeof *self->tables);
  if (self->tables) recording_at(self->tables, 0)->next = 0;
  self->used = sizeof(recording);
  self->latest = 0;
}

static void make_room(guesses *self) {
  if (self->room < LARGEST_ROOM_BYTES && stack_tables_lock()) {
    uint32_t room = self->room ? self->room * ROOM_GROWTH : FIRST_ROOM_BYTES;
    guess_tables *larger = storage_take(sizeof *larger + room);
    stack_tables_unlock();
    if (larger)
      *self = (guesses){.tables = larger, .last = self->last, .used = sizeof(recording), .room = room};
  }
  guesses_forget(self);
}

// Gives the recording's offset, or 0.
static uint32_t record(guesses *self, const os_frame *first, stack_id id, const walk_trail *trail) {
  size_t groups = round_up(trail->count, READS_PER_GROUP) / READS_PER_GROUP;
  size_t size = sizeof(recording) + groups * sizeof(read_group);
  if (self->used + size > self->room) {
    make_room(self);
    return 0;
  }
  uint32_t offset = self->used;
  recording *walk = (recording *)(self->tables->recordings + offset);
  *walk = (recording){*first, trail->needs_fp ? UINTPTR_MAX : 0, id, (uint32_t)groups, 0};
  for (size_t i = 0; i < groups * READS_PER_GROUP; i++) {
    const word_read *read = &trail->reads[excess(trail->count, i + 1)];
    intptr_t distance = (intptr_t)((uintptr_t)read->address - first->sp);
    if (distance != (int32_t)distance) return 0;
    walk->reads[i / READS_PER_GROUP].offsets[i % READS_PER_GROUP] = (int32_t)distance;
    walk->reads[i / READS_PER_GROUP].values[i % READS_PER_GROUP] = read->value;
  }
  self->used += (uint32_t)size;
  return offset;
}

void guesses_learn(guesses *self, const os_frame *first, stack_id id, const walker *finder) {
  stack_id before = self->last;
  self->last = id;
  if (!self->tables) {
    if (++self->walks % WALKS_BEFORE_TABLES == 0) make_room(self);
    return;
  }
  uint32_t previous = self->latest;
  self->latest = 0;
  walk_trail trail;
  if (!walker_trail(finder, &trail)) return;
  uint32_t *known = &self->tables->of_stack[guess_slot(id, first)];
  const recording *walk = recording_at(self->tables, *known);
  if (walk->id != id || !recording_holds(walk, first)) {
    uint32_t offset = record(self, first, id, &trail);
    if (!offset) return;
    *known = offset;
  }
  uint32_t *ways = self->tables->after[guess_slot(before, first)];
  ways[1] = ways[0];
  recording_at(self->tables, previous)->next = self->latest = ways[0] = *known;
}
