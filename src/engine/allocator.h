// What all allocators have in common: a name, a lock and a place in the list of them all.
// The lock order: the list's, then one allocator's, then the heap's. No code of the game runs under any,
// and the tracker takes no stack under any: a fork takes the lock of its stacks before these.

#pragma once

#include "engine/watcher.h"
#include "heap/tenant.h"
#include "os/lock.h"
#include "os/sanitizers.h"

// Sums of a few sizes and alignments up to this cannot overflow.
#define ENGINE_BYTES_MAX (SIZE_MAX / 4)

enum { DEFAULT_ALIGNMENT = 16 };

typedef struct allocator allocator;

typedef struct {
  const char *name;

  // Fills in the unit, capacity, use and peak. It has the lock, or other threads are paused, but it races
  // with the fast paths.
  void (*measure)(allocator *self, ph_stats *stats);

  // What free() does with its memory, and how much realloc() copies. Without these, nothing and the rest
  // of the chunk.
  ph_status (*free)(allocator *self, void *block);
  size_t (*block_size)(allocator *self);

  // Shows a leak scan its slots and roots. See allocators_survey.
  void (*survey)(allocator *self, tenant_surveyor *surveyor);

  bool peaks_apart;  // its peak is that of a part, and may be below what is in use
} allocator_kind;

struct allocator {
  const allocator_kind *kind;
  void *handle;  // what the game holds; its first word points back here
  char *name;
  ph_tag *tag;     // that its chunks count against, or NULL
  uint32_t label;  // the tracker's
  uint64_t key;    // differs from that of every other allocator, past or present
  bool guarded;    // its blocks have guards and poison
  char *buffer;    // the game's own memory, if it gave any
  size_t buffer_size;
  allocator *next, *previous;  // the list's lock guards these
  _Atomic size_t failures;
  _Atomic size_t chunks;
  os_lock lock;  // guards each kind's list of chunks
};

#define CONTAINER_OF(pointer, type, member) ((type *)(void *)((char *)(pointer)-offsetof(type, member)))

static inline allocator *allocator_of(const void *handle) {
  return *(allocator *const *)handle;
}

static inline void raise_peak(_Atomic size_t *peak, size_t now) {
  size_t known = load_relaxed(peak);
  while (now > known && !atomic_compare_exchange_weak_explicit(peak, &known, now, memory_order_relaxed,
                                                               memory_order_relaxed))
    continue;
}

// Set once, by engine_start.
INTERNAL bool engine_is_sanitized;

static inline bool unsanitized_begin(void) {
  if (unlikely(engine_is_sanitized)) os_sanitizer_look_away();
  return engine_is_sanitized;
}

static inline void unsanitized_end(const bool *began) {
  if (unlikely(*began)) os_sanitizer_look_back();
}

// For a function that passes memory between threads, in ways that the game's ThreadSanitizer cannot see.
#define UNSANITIZED_SCOPE \
  __attribute__((cleanup(unsanitized_end), unused)) const bool unsanitized_ = unsanitized_begin()

// Call before anything else. Any thread may, at any time.
void engine_start(void);

// Zeroed memory for the engine's own records, which no report counts. NULL if there is none.
void *own_alloc(size_t count, size_t size);

// The same, but not zeroed, so that what is never used costs no time.
void *own_reserve(size_t count, size_t size);
void own_free(void *block);

// Copies a descriptor of another release's size. False, after saying why, if that cannot be done.
bool descriptor_copy(void *own, size_t own_size, const void *given, size_t given_size, const char *kind);

// Says why a descriptor is refused. Gives NULL.
void *descriptor_refuse(const char *kind, const char *name, const char *reason);

// Whether a block may be asked for in this size and alignment. Replaces a 0 in either.
bool request_is_valid(size_t *size, size_t *align);

// False if there is no memory.
bool allocator_init(allocator *self, const allocator_kind *kind, void *handle, const char *name, ph_tag *tag);
void allocator_use_buffer(allocator *self, void *buffer, size_t size);

// Puts a finished allocator in the list, and takes it out before it is taken apart.
void allocator_enlist(allocator *self);
void allocator_delist(allocator *self);

// Undoes allocator_init and allocator_use_buffer.
void allocator_finish(allocator *self);

static inline void allocator_lock(allocator *self) {
  os_lock_take(&self->lock);
}

static inline void allocator_unlock(allocator *self) {
  os_lock_drop(&self->lock);
}

// The list of all allocators, oldest first. It may be walked between these two calls.
allocator *allocators_lock(void);
void allocators_unlock(void);

// The allocator whose buffer holds `address`, or NULL.
allocator *allocator_with_buffer_at(const void *address);

// False if a lock stays taken, as it does when a signal handler has interrupted its holder.
bool allocators_are_unlocked(void);

// These take and drop the list's lock and every allocator's.
void allocators_before_fork(void);
void allocators_after_fork(void);

// Takes no lock: other threads are paused.
void allocators_survey(tenant_surveyor *surveyor);
