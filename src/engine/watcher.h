// How the rest of the library follows the engine's allocators. It fills this in at start-up, and any part may
// stay zero.

#pragma once

#include "os/base.h"
#include "poolhall.h"

// What a tracker keeps about one block. It starts as zero.
typedef struct {
  uint64_t words[3];
} watch_note;

// All but `address` may be zero.
typedef struct {
  ph_status status;
  const void *address;  // that was passed, or the first wrong byte
  const void *block;
  size_t size;
  const watch_note *note;
} watched_misuse;

// A label is the tracker's number for a name, or 0.
typedef struct {
  uint32_t (*label)(const char *kind, const char *name, ph_tag *tag);
  // `counted_size` is 0 for a block that dies unseen or lies in the game's own memory.
  void (*born)(watch_note *note, uint32_t label, const void *block, size_t counted_size);
  void (*died)(watch_note *note, size_t counted_size);
  void (*misuse)(uint32_t label, const watched_misuse *found);
  void (*gone)(uint32_t label, const ph_stats *last);

  // A tag's blocks come from the tracker's malloc, which keeps records of them.
  void *(*tag_alloc)(ph_tag *tag, size_t size, size_t align);
  ph_status (*tag_free)(void *block);

  // A moment, and then the live blocks that malloc has made since. The visitor may allocate.
  uint64_t (*now)(void);
  void (*visit_since)(uint64_t moment, ph_block_visitor *visit, void *context);
} engine_tracker;

typedef struct {
  bool guards;  // every allocator gets guards and poison
  const engine_tracker *tracker;

  // `source` is the frame allocator that moved on, or NULL for ph_frame_mark.
  void (*frame_ended)(const void *source);

  // From now on malloc has to heed tags and the handler.
  void (*involve_malloc)(void);
} engine_hooks;
INTERNAL engine_hooks engine_watcher;

// Starts the heap, unless that is done. Whatever the engine is linked into defines this.
void engine_require_heap(void);
