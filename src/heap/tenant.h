// The engine's allocators live on the heap's pages. This is all that the heap knows of them.

#pragma once

#include "heap/page_map.h"

// Slots side by side, each with a tracker's note.
typedef struct {
  const char *first;
  size_t stride, count, size;
  const void *notes;
  bool kept;  // their pool can find them without the program's pointers
} tenant_slots;

// What a capture asks of the tenant: either `figures`, or the other two.
struct ph_stats;
typedef struct tenant_surveyor {
  void (*slots)(struct tenant_surveyor *self, const tenant_slots *slots);
  // Memory in use that is none of those slots, or is in a kept one.
  void (*root)(struct tenant_surveyor *self, const char *start, size_t size);
  void (*figures)(struct tenant_surveyor *self, uint32_t label, const struct ph_stats *stats);
} tenant_surveyor;

typedef struct {
  // For a pointer that is none of the heap's blocks. They give false or 0 if it is not the tenant's either.
  bool (*free)(void *block);
  size_t (*usable_size)(void *block);

  // The tenant's locks come before all of the heap's.
  void (*before_fork)(void);
  void (*after_fork)(void);

  // Takes no lock, and is right while other threads are paused.
  void (*survey)(tenant_surveyor *surveyor);
} heap_tenant;

// NULL until the engine is first used.
INTERNAL _Atomic(const heap_tenant *) heap_current_tenant;
void heap_admit_tenant(const heap_tenant *tenant);

// `found` is what the page map says of `address`, which may be stale.
static inline bool run_is_tenants(const run *found, const void *address) {
  return found && found->use == RUN_ENGINE && (uintptr_t)address - (uintptr_t)found->base < found->size;
}
