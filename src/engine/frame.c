// A frame allocator: one buffer for each frame that is still alive. Threads claim stretches of the current
// buffer with no lock, and bump through them in windows of their own. What does not fit goes to a pile.

#include "engine/events.h"
#include "engine/pile.h"
#include "engine/seat.h"
#include "engine/tag.h"

enum { DEPTH_MAX = 64 };

// The buffers shrink again if this many frames in a row would have fitted a fraction of them.
enum { REVIEW_FRAMES = 1024, SHRINK_FRACTION = 4 };

// A stretch is a small part of its buffer, since each thread leaves the end of its last one unused.
enum { STRETCH_BYTES_MAX = 32 * KIB, STRETCHES_PER_BUFFER = 64, SPILLED_STRETCH_BYTES = 4 * KIB };

typedef struct {
  _Alignas(CACHE_LINE_BYTES) _Atomic size_t claimed;
  size_t room;  // 0 without a chunk
  chunk memory;
  size_t used;  // by its frame, once that has ended
  struct ph_window_ spill_window;
  pile spill;  // the allocator's lock guards this
} frame_buffer;

typedef struct {
  ph_frame fast;
  _Atomic(frame_buffer *) current;
  size_t depth, count, prewarm, max;
  allocator base;  // its lock guards what follows
  size_t peak;
  size_t wanted;                      // the room that a buffer should have
  size_t recent_need, recent_frames;  // since the last review
  frame_buffer buffers[];
} frame;

static frame *frame_of(ph_frame *handle) {
  return (frame *)handle;
}

static size_t taken_from(const frame_buffer *buffer) {
  return load_relaxed(&buffer->claimed) + pile_bytes(&buffer->spill);
}

RACY static size_t left_in_windows(const frame *self) {
  size_t left = 0;
  for (size_t number = seat_limit(); number--;) {
    const struct ph_window_ *window = &self->fast.seats[number].window;
    left += min_size(excess(window->end, window->at), STRETCH_BYTES_MAX);
  }
  return left;
}

static void measure(allocator *base, ph_stats *stats) {
  const frame *self = CONTAINER_OF(base, frame, base);
  size_t now = excess(taken_from(load_relaxed(&self->current)), left_in_windows(self));
  stats->in_use = now;
  stats->peak = max_size(self->peak, now);
  for (const frame_buffer *buffer = self->buffers; buffer < self->buffers + self->count; buffer++) {
    stats->capacity += buffer->room + buffer->spill.capacity;
    stats->in_use += buffer->used;
  }
  if (self->max) stats->capacity = self->max * self->depth;
}

static void survey(allocator *base, tenant_surveyor *surveyor) {
  const frame *self = CONTAINER_OF(base, frame, base);
  for (const frame_buffer *buffer = self->buffers; buffer < self->buffers + self->count; buffer++) {
    surveyor->root(surveyor, buffer->memory.base, min_size(load_relaxed(&buffer->claimed), buffer->room));
    pile_survey(&buffer->spill, surveyor);
  }
}

static const allocator_kind frame_kind = {
    .name = "frame", .measure = measure, .survey = survey, .peaks_apart = true};

static void drop_room(frame_buffer *buffer) {
  if (buffer->room) chunk_give(&buffer->memory);
  buffer->room = 0;
}

// With guards, everything goes to the pile.
static bool give_room(frame *self, frame_buffer *buffer, size_t size, bool prewarmed) {
  if (self->base.guarded || (size <= buffer->room && buffer->room / 2 <= size + PAGE_BYTES)) return true;
  drop_room(buffer);
  if (!size) return true;
  if (!chunk_take(&buffer->memory, &self->base, size, 1, prewarmed)) return false;
  buffer->room = self->max ? self->max : buffer->memory.size;
  return true;
}

static void take_apart(frame *self) {
  for (frame_buffer *buffer = self->buffers; buffer < self->buffers + self->count; buffer++) {
    drop_room(buffer);
    pile_finish(&buffer->spill);
  }
  allocator_finish(&self->base);
  own_free(self);
}

static const char *fault_in(const ph_frame_desc *desc) {
  if (desc->depth > DEPTH_MAX) return "its depth is above 64";
  if (max_size(desc->prewarm, desc->max) > ENGINE_BYTES_MAX / max_size(desc->depth, 1))
    return "it is too large";
  if (desc->max && desc->prewarm > desc->max) return "its prewarm is above its max";
  return NULL;
}

ph_frame *ph_frame_create_(const ph_frame_desc *given, size_t desc_size) {
  ph_frame_desc desc;
  if (!descriptor_copy(&desc, sizeof desc, given, desc_size, frame_kind.name)) return NULL;
  if (fault_in(&desc)) return descriptor_refuse(frame_kind.name, desc.name, fault_in(&desc));
  size_t depth = max_size(desc.depth, 1);
  frame *self = own_alloc(1, sizeof *self + (depth + 1) * sizeof *self->buffers);
  if (!self) return NULL;
  bool whole = allocator_init(&self->base, &frame_kind, self, desc.name, desc.tag);
  self->fast.seat_distance = seat_distance();
  self->depth = depth;
  // One more buffer lets expired memory lie poisoned for a frame.
  self->count = depth + self->base.guarded;
  self->prewarm = self->wanted = desc.prewarm;
  self->max = desc.max;
  store_relaxed(&self->current, &self->buffers[0]);
  for (frame_buffer *buffer = self->buffers; buffer < self->buffers + self->count; buffer++) {
    buffer->spill = (pile){.window = &buffer->spill_window, .owner = &self->base, .max = desc.max};
    whole = whole && give_room(self, buffer, desc.max ? desc.max : desc.prewarm, desc.prewarm);
  }
  if (!whole) {
    take_apart(self);
    return NULL;
  }
  allocator_enlist(&self->base);
  return &self->fast;
}

// Claims a block, and with `window` a stretch after it. A window that ends where the claim starts is
// continued, so that one thread alone wastes nothing.
static char *claim(const frame *self, frame_buffer *buffer, struct ph_window_ *window, size_t size,
                   size_t align) {
  uintptr_t base = (uintptr_t)buffer->memory.base;
  size_t claimed = load_relaxed(&buffer->claimed);
  size_t least = window ? buffer->room / STRETCHES_PER_BUFFER : 0;
  size_t start = 0;
  size_t end = 0;
  do {
    bool continues = window && claimed && window->end == base + claimed;
    start = round_up(continues ? window->at : base + claimed, align) - base;
    if (start > buffer->room || size > buffer->room - start) return NULL;
    // Less is at stake if no other thread has come between, or if the buffer can grow.
    size_t stretch = continues ? claimed : window && !self->max ? excess(buffer->room, claimed) / 4 : 0;
    stretch = min_size(max_size(stretch, least), STRETCH_BYTES_MAX);
    end = max_size(min_size(start + size + stretch, buffer->room), claimed);
  } while (!atomic_compare_exchange_weak_explicit(&buffer->claimed, &claimed, end, memory_order_relaxed,
                                                  memory_order_relaxed));
  if (window) *window = (struct ph_window_){base + start + size, base + end};
  return (char *)base + start;
}

static char *spill(frame *self, frame_buffer *buffer, struct ph_window_ *window, size_t size, size_t align) {
  if (self->max && !self->base.guarded) return NULL;
  size_t stretch = window ? SPILLED_STRETCH_BYTES : 0;
  char *block = pile_alloc(&buffer->spill, size + stretch, align);
  if (block && window)
    *window = (struct ph_window_){(uintptr_t)block + size, (uintptr_t)block + size + stretch};
  return block;
}

static char *serve(frame *self, struct ph_window_ *window, size_t size, size_t align) {
  // Pairs with the store in ph_frame_next.
  frame_buffer *buffer = atomic_load_explicit(&self->current, memory_order_acquire);
  struct ph_window_ opened = {0};
  if (window) opened = (struct ph_window_){window->at, __atomic_load_n(&window->end, __ATOMIC_RELAXED)};
  struct ph_window_ *wanted = window ? &opened : NULL;
  char *block = claim(self, buffer, wanted, size, align);
  if (!block) block = spill(self, buffer, wanted, size, align);
  if (!block || !window) return block;
  window->at = opened.at;
  // Either ph_frame_next closes the window after this opens it, or this sees that the frame has ended.
  __atomic_store_n(&window->end, opened.end, __ATOMIC_SEQ_CST);
  if (atomic_load_explicit(&self->current, memory_order_seq_cst) != buffer)
    __atomic_store_n(&window->end, 0, __ATOMIC_RELAXED);
  return block;
}

void *ph_frame_alloc_(ph_frame *handle, size_t size, size_t align) {
  frame *self = frame_of(handle);
  if (!self) return NULL;
  if (!request_is_valid(&size, &align)) return count_failure(&self->base);
  size_t number = self->base.guarded ? 0 : seat_number();
  struct ph_window_ *window = number ? &handle->seats[number].window : NULL;
  void *block = window ? ph_bump_(window, size, align) : NULL;
  while (!block && !(block = serve(self, window, size, align)) && event_out_of_memory(&self->base, size))
    continue;
  tag_settle(self->base.tag);
  return block;
}

static frame_buffer *buffer_after(frame *self, const frame_buffer *buffer, size_t steps) {
  return &self->buffers[((size_t)(buffer - self->buffers) + steps) % self->count];
}

static void learn_from(frame *self, frame_buffer *ended) {
  size_t taken = taken_from(ended);
  size_t need = taken + taken / 4;
  ended->used = excess(taken, left_in_windows(self));
  self->peak = max_size(self->peak, ended->used);
  if (taken > ended->room) self->wanted = max_size(self->wanted, need);
  self->recent_need = max_size(self->recent_need, need);
  if (++self->recent_frames < REVIEW_FRAMES) return;
  if (self->recent_need < self->wanted / SHRINK_FRACTION)
    self->wanted = max_size(self->recent_need, self->prewarm);
  self->recent_need = self->recent_frames = 0;
}

static void announce_end(const ph_frame *source) {
  if (engine_watcher.frame_ended) engine_watcher.frame_ended(source);
  event_check_pressure();
}

void ph_frame_next(ph_frame *handle) {
  frame *self = frame_of(handle);
  if (!self) return;
  frame_buffer *ended = load_relaxed(&self->current);
  frame_buffer *next = buffer_after(self, ended, 1);
  frame_buffer *expired = buffer_after(self, next, self->count - self->depth);

  allocator_lock(&self->base);
  learn_from(self, ended);
  allocator_unlock(&self->base);

  pile_rewind(&expired->spill, 0);

  allocator_lock(&self->base);
  expired->used = 0;
  store_relaxed(&expired->claimed, 0);
  if (!self->base.guarded && !self->max) {
    pile_trim(&expired->spill);
    // Without the memory, it spills again.
    give_room(self, expired, self->wanted, false);
  }
  atomic_store_explicit(&self->current, next, memory_order_seq_cst);
  for (size_t number = seat_limit(); number--;) {
    uintptr_t *end = &handle->seats[number].window.end;
    if (__atomic_load_n(end, __ATOMIC_SEQ_CST)) __atomic_store_n(end, 0, __ATOMIC_RELAXED);
  }
  allocator_unlock(&self->base);
  tag_settle(self->base.tag);
  announce_end(handle);
}

void ph_frame_mark(void) {
  announce_end(NULL);
}

void ph_frame_destroy(ph_frame *handle) {
  frame *self = frame_of(handle);
  if (!self) return;
  allocator_delist(&self->base);
  for (size_t i = 0; i < self->count; i++) pile_rewind(&self->buffers[i].spill, 0);
  take_apart(self);
}
