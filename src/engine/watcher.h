// How a tool that runs in the same process follows the engine's allocators. It fills this in at start-up,
// and any part may stay zero.

#pragma once

#include "os/base.h"

typedef struct {
  bool guards;  // every allocator gets guards and poison

  // `source` is the frame allocator that moved on, or NULL for ph_frame_mark.
  void (*frame_ended)(const void *source);
} engine_hooks;
INTERNAL engine_hooks engine_watcher;

// Starts the heap, unless that is done. Whatever the engine is linked into defines this.
void engine_require_heap(void);
