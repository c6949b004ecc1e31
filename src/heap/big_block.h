// Blocks above the size classes: chooses between a run of the page heap and a mapping.
// Sizes are at most PTRDIFF_MAX. Any thread may call.

#pragma once

#include "heap/mapping.h"
#include "heap/run_cache.h"

// glibc maps a block of this size, so a program may free it with a guard page still in it. Those that do
// ask for page alignment.
#define GUARDED_BYTES_MIN (128 * KIB)

// Without mappings, every block comes from the page heap.
void big_block_allow_mappings(bool allowed);
bool big_block_runs_only(void);

// NULL if there is no memory. The caller of a `zeroed` block will clear all but its zero_tail.
run *big_block_create(size_t size, size_t alignment, bool zeroed);

// A home for a block that has outgrown its place, in which it can go on growing without a copy. NULL if
// any home will do.
run *big_block_create_growing(size_t size);

// NULL if `block` is none of ours. Stops the program if it is ours but not a live block.
run *big_block_find(const void *block);

// Whether `block` is a live run that needs no change for this size. It takes no lock.
bool big_block_suits(const void *block, size_t size);

// Resizes without a copy, if it can. A mapping may move.
bool big_block_resize(run *block, size_t size);

// `cache` may be NULL.
void big_block_destroy(run *block, run_cache *cache);

static inline size_t big_block_usable(const run *block) {
  return block->size - (block->use == RUN_MAPPING ? MAPPING_SLACK_BYTES : 0);
}
