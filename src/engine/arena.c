// An arena: a pile with marks and clean-up callbacks. Each thread's seat has two for scratch.

#include <string.h>

#include "engine/events.h"
#include "engine/pile.h"
#include "engine/seat.h"
#include "engine/tag.h"

// It lies in the arena, and runs when its own bytes are freed.
typedef struct deferred {
  void (*clean_up)(void *data);
  void *data;
  struct deferred *older;
  size_t end;  // the position after it
} deferred;

typedef struct {
  ph_arena fast;
  pile blocks;
  deferred *newest;
  allocator base;
} arena;

static arena *arena_of(ph_arena *handle) {
  return (arena *)handle;
}

RACY static void measure(allocator *base, ph_stats *stats) {
  const pile *blocks = &CONTAINER_OF(base, arena, base)->blocks;
  stats->capacity = blocks->max ? blocks->max : blocks->capacity;
  stats->in_use = pile_bytes(blocks);
  stats->peak = blocks->peak;
}

static void survey(allocator *base, tenant_surveyor *surveyor) {
  pile_survey(&CONTAINER_OF(base, arena, base)->blocks, surveyor);
}

static const allocator_kind arena_kind = {.name = "arena", .measure = measure, .survey = survey};

static const char *fault_in(const ph_arena_desc *desc) {
  if (desc->prewarm > ENGINE_BYTES_MAX || desc->max > ENGINE_BYTES_MAX ||
      desc->buffer_size > ENGINE_BYTES_MAX)
    return "it is too large";
  if (desc->max && desc->prewarm > desc->max) return "its prewarm is above its max";
  if (!desc->buffer != !desc->buffer_size) return "it needs both a buffer and a buffer_size, or neither";
  return NULL;
}

static void take_apart(arena *self) {
  pile_finish(&self->blocks);
  allocator_finish(&self->base);
  own_free(self);
}

ph_arena *ph_arena_create_(const ph_arena_desc *given, size_t desc_size) {
  ph_arena_desc desc;
  if (!descriptor_copy(&desc, sizeof desc, given, desc_size, arena_kind.name)) return NULL;
  if (fault_in(&desc)) return descriptor_refuse(arena_kind.name, desc.name, fault_in(&desc));
  arena *self = own_alloc(1, sizeof *self);
  if (!self) return NULL;
  if (desc.buffer) {
    allocator_use_buffer(&self->base, desc.buffer, desc.buffer_size);
    desc.max = desc.max ? min_size(desc.max, desc.buffer_size) : desc.buffer_size;
  }
  self->blocks = (pile){.window = &self->fast.window, .owner = &self->base, .max = desc.max};
  size_t first = desc.max ? desc.max : desc.prewarm;
  if (!allocator_init(&self->base, &arena_kind, self, desc.name, desc.tag) ||
      (first && !pile_start(&self->blocks, first, desc.prewarm))) {
    take_apart(self);
    return NULL;
  }
  allocator_enlist(&self->base);
  return &self->fast;
}

void *ph_arena_alloc_(ph_arena *handle, size_t size, size_t align) {
  arena *self = arena_of(handle);
  if (!self) return NULL;
  if (!request_is_valid(&size, &align)) return count_failure(&self->base);
  void *block = ph_bump_(&handle->window, size, align);
  while (!block && !(block = pile_alloc(&self->blocks, size, align)) &&
         event_out_of_memory(&self->base, size))
    continue;
  tag_settle(self->base.tag);
  return block;
}

void *ph_arena_resize(ph_arena *handle, void *block, size_t old_size, size_t size, size_t align) {
  arena *self = arena_of(handle);
  if (!self || !block || !request_is_valid(&size, &align)) return ph_arena_alloc_(handle, size, align);
  bool aligned = !((uintptr_t)block & (align - 1));
  if (aligned && (pile_resize_top(&self->blocks, block, max_size(old_size, 1), size) || size <= old_size))
    return block;
  void *moved = ph_arena_alloc(handle, size, align);
  return moved ? memcpy(moved, block, min_size(old_size, size)) : NULL;
}

ph_status ph_arena_defer(ph_arena *handle, void (*clean_up)(void *data), void *data) {
  arena *self = arena_of(handle);
  if (!self || !clean_up) return PH_NULL;
  deferred *added = ph_arena_alloc(handle, sizeof *added, _Alignof(deferred));
  if (!added) return PH_NO_MEMORY;
  *added = (deferred){clean_up, data, self->newest, pile_position(&self->blocks)};
  self->newest = added;
  return PH_OK;
}

ph_mark ph_arena_mark(ph_arena *handle) {
  return (ph_mark){handle, handle ? pile_position(&arena_of(handle)->blocks) : 0};
}

ph_status ph_arena_rewind(ph_mark mark) {
  arena *self = arena_of(mark.arena);
  if (!self) return PH_NULL;
  if (mark.position > pile_position(&self->blocks)) return event_misuse(&self->base, PH_OUT_OF_ORDER, NULL);
  while (self->newest && self->newest->end > mark.position) {
    const deferred *due = self->newest;
    self->newest = due->older;
    due->clean_up(due->data);
  }
  // A callback may have rewound further.
  pile_rewind(&self->blocks, min_size(mark.position, pile_position(&self->blocks)));
  return PH_OK;
}

void ph_arena_reset(ph_arena *handle) {
  ph_arena_rewind((ph_mark){handle, 0});
}

size_t ph_arena_trim(ph_arena *handle) {
  arena *self = arena_of(handle);
  if (!self) return 0;
  allocator_lock(&self->base);
  size_t bytes = pile_trim(&self->blocks);
  allocator_unlock(&self->base);
  return bytes;
}

void ph_arena_destroy(ph_arena *handle) {
  if (!handle) return;
  ph_arena_reset(handle);
  allocator_delist(allocator_of(handle));
  take_apart(arena_of(handle));
}

ph_mark ph_scratch(const ph_arena *avoid) {
  seat *own = seat_of_this_thread();
  if (!own) return ph_arena_mark(NULL);
  ph_arena **chosen = &own->scratch[avoid && avoid == own->scratch[0]];
  if (!*chosen) *chosen = ph_arena_create(&(ph_arena_desc){.name = "scratch"});
  return ph_arena_mark(*chosen);
}

void scratch_reset(const seat *own) {
  for (size_t i = 0; i < SCRATCH_ARENAS; i++) ph_arena_reset(own->scratch[i]);
}

void scratch_trim(const seat *own) {
  for (size_t i = 0; i < SCRATCH_ARENAS; i++) ph_arena_trim(own->scratch[i]);
}
