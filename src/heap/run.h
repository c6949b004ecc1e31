// A run is a row of pages with one use. Its record lies outside it, so the heap never reads or writes
// the program's memory, in use or free.

#pragma once

#include "os/base.h"

// The heap's page is its own unit. The system's may be larger.
enum { PAGE_BITS = 12, PAGE_BYTES = 1 << PAGE_BITS };
enum { SPAN_BLOCKS_MAX = 512, WORD_BITS = 64, SPAN_WORDS = SPAN_BLOCKS_MAX / WORD_BITS };

typedef enum {
  RUN_SPARE,    // the record describes nothing
  RUN_WARM,     // free and in memory
  RUN_COLD,     // free and not in memory
  RUN_CLAIMED,  // free, while one thread makes a system call on it
  RUN_VACANT,   // unmapped, and anyone's to map
  RUN_MARGIN,   // borders a region, so that a read just outside a block does not fault
  RUN_SPAN,     // cut into small blocks
  RUN_BLOCK,    // one medium block
  RUN_MAPPING,  // one large block with a mapping of its own
  RUN_ENGINE,   // the tenant cuts it up, and every one of its pages leads to it
} run_use;

// While a run is in use only its owner touches it: the pool of a span, or whoever holds the block.
// Otherwise, and always for `use`, the page heap's lock guards it.
typedef struct run {
  _Alignas(CACHE_LINE_BYTES) char *base;
  size_t size;
  struct run *next, *previous;  // in a list, or the two children in the tree of mappings
  union {
    struct class_pool *pool;  // of a span
    void *tenant;             // of a run of the tenant's with no `blocks`: its own record of it
  };
  size_t zero_tail;      // of a free or just taken run: this many bytes at its end are zero
  uint32_t reciprocal;   // of a span: 2^32 / block size, rounded up
  uint16_t free_blocks;  // of a span
  uint16_t next_event;   // of a span: the value of free_blocks at which it changes lists
  uint16_t blocks;       // of a span
  uint8_t place;         // of a span: which of its pool's lists holds it
  uint8_t use;           // a run_use
  bool cached;           // of a block: free, in a thread's cache
  bool in_doubt;         // of a block: the density watch counts it
  bool may_be_guarded;   // of a block
  bool unbacked;         // of a block: none of its pages was in memory when it was handed out
  _Alignas(CACHE_LINE_BYTES) uint64_t free_bits[SPAN_WORDS];  // of a span
} run;
_Static_assert(sizeof(run) == (size_t)2 * CACHE_LINE_BYTES, "a span's record is two cache lines");

static inline char *run_end(const run *pages) {
  return pages->base + pages->size;
}

// A ring of runs, named by its first one.
typedef run *run_list;

static inline void run_list_append(run_list *list, run *added) {
  run *first = *list;
  if (!first) {
    *list = added->next = added->previous = added;
    return;
  }
  added->next = first;
  added->previous = first->previous;
  first->previous->next = added;
  first->previous = added;
}

static inline void run_list_prepend(run_list *list, run *added) {
  run_list_append(list, added);
  *list = added;
}

static inline void run_list_remove(run_list *list, run *removed) {
  if (*list == removed) *list = removed->next == removed ? NULL : removed->next;
  removed->previous->next = removed->next;
  removed->next->previous = removed->previous;
}
