// Finds a stack's id by walking only the frames that differ from the thread's last stack.

#pragma once

#include "track/stacks/sites.h"

// One thread's memory of its last stack.
typedef struct walker walker;

void walker_set_depth(size_t max_depth);

// Hold the tables' lock. NULL with no room.
walker *walker_create(void);
void walker_forget(walker *self);

stack_id walker_walk(walker *self, const os_frame *first);

typedef struct {
  const uintptr_t *address;
  uintptr_t value;
} word_read;

// All that a walk's result depended on, besides its first pc and stack pointer.
typedef struct {
  const word_read *reads;  // outermost first
  size_t count;
  bool needs_fp;
} walk_trail;

// The last walk's trail. False if it has none, or if its stack was new: most new stacks never come again.
bool walker_trail(const walker *self, walk_trail *trail);
