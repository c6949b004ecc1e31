// The engine's allocators live on the heap's pages. This is all that the heap knows of them.

#pragma once

#include "heap/page_map.h"

typedef struct {
  // For a pointer that is none of the heap's blocks. They give false or 0 if it is not the tenant's either.
  bool (*free)(void *block);
  size_t (*usable_size)(void *block);

  // The tenant's locks come before all of the heap's.
  void (*before_fork)(void);
  void (*after_fork)(void);
} heap_tenant;

// NULL until the engine is first used.
INTERNAL _Atomic(const heap_tenant *) heap_current_tenant;
void heap_admit_tenant(const heap_tenant *tenant);

// `found` is what the page map says of `address`, which may be stale.
static inline bool run_is_tenants(const run *found, const void *address) {
  return found && found->use == RUN_ENGINE && (uintptr_t)address - (uintptr_t)found->base < found->size;
}
