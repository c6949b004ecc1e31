// The memory that allocators cut up: a run of the page heap, or the game's own buffer.
// Call with the owner's lock, or while no other thread knows of the owner.

#pragma once

#include "engine/allocator.h"
#include "heap/run.h"

typedef struct chunk {
  allocator *owner;
  char *base;
  size_t size;
  run *pages;  // NULL for a buffer
} chunk;

// Takes at least `size` bytes, and with `prewarmed` their page faults. False if there is no memory.
bool chunk_take(chunk *taken, allocator *owner, size_t size, size_t alignment, bool prewarmed);
void chunk_borrow(chunk *borrowed, allocator *owner, char *base, size_t size);
void chunk_give(chunk *given);

// The next chunk for an allocator that has `held` bytes: it doubles at first, and then grows by eighths.
size_t chunk_next_size(size_t held);

// The chunk of the page heap that holds `address`, or NULL. Any thread may ask, without a lock.
static inline chunk *chunk_at(const void *address) {
  const run *pages = page_map_run(address);
  return run_is_tenants(pages, address) && !pages->blocks ? pages->tenant : NULL;
}

// Why `self` cannot take back an address that lies in none of its chunks. Hold no lock.
ph_status chunk_blame_stranger(const void *address);
