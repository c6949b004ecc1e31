// Shows a tool the heap's runs, and lends it room beside each big block.

#pragma once

#include "heap/run.h"
#include "heap/size_class.h"

// Room for a tool's note on a big block. It holds anything at first, and the heap leaves it alone.
enum { BIG_BLOCK_NOTE_BYTES = sizeof((run){0}.free_bits) };
static inline void *heap_big_block_note(const run *block) {
  return (void *)block->free_bits;
}

// Visits the next run if the program may have blocks there, and starts again after the last. Call under
// heap_tool_enter. A span stays one during the visit; the tool must keep a big block from being freed.
typedef struct {
  const run *slab, *record;
} heap_cursor;
typedef void heap_run_visitor(const run *blocks, bool is_span, void *context);
void heap_walk_one(heap_cursor *cursor, heap_run_visitor *visit, void *context);

// The calls below take no lock. They are right while other threads are paused, at whatever instruction.

// Visits all memory that the heap has mapped, in no order. `blocks` is the span or the big block if the
// program may have blocks there, and otherwise NULL.
typedef void heap_visitor(uintptr_t start, size_t size, const run *blocks, void *context);
void heap_walk(heap_visitor *visit, void *context);

// False if the span's block is surely free. A free block in a thread's cache counts as taken.
static inline bool heap_block_is_taken(const run *span, size_t index) {
  return !(span->free_bits[index / WORD_BITS] >> index % WORD_BITS & 1);
}
