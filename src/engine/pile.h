// Blocks piled one on another, over a chain of chunks, and freed from the top. It is the inside of an arena,
// and where a frame spills. A position counts the bytes piled so far. One thread at a time may call.

#pragma once

#include "engine/chunk.h"
#include "engine/guard.h"

typedef struct pile_chunk {
  chunk memory;
  struct pile_chunk *below;  // or the next spare
  size_t start;              // the position of its first byte
} pile_chunk;

typedef struct {
  guarded_block block;
  size_t end;        // the position after it
  size_t plain_end;  // what that would be without guards
  watch_note note;
} pile_entry;

// The owner's lock guards the two lists of chunks, `capacity` and `entries`.
typedef struct {
  struct ph_window_ *window;  // its end stays 0 while there are guards
  allocator *owner;
  pile_chunk *current, *spare;
  uintptr_t origin;  // window->at less the position
  size_t max;        // 0: it grows
  size_t capacity;
  size_t peak;          // as of the last time that the pile shrank
  pile_entry *entries;  // every block, if there are guards
  size_t entry_count, entry_room;
} pile;

static inline size_t pile_position(const pile *self) {
  return self->window->at - self->origin;
}

// What the blocks would take without guards. Call with the owner's lock.
size_t pile_bytes(const pile *self);

// Gives an empty pile its first chunk: the owner's buffer, or `size` bytes of which `prewarm` are faulted.
bool pile_start(pile *self, size_t size, size_t prewarm);

// The request is valid. NULL if there is no room. It takes the owner's lock, so threads may share this call.
void *pile_alloc(pile *self, size_t size, size_t align);

// Whether the newest block is this one and could be resized where it is. Hold no lock.
bool pile_resize_top(pile *self, char *block, size_t old_size, size_t size);

// Hold no lock.
void pile_rewind(pile *self, size_t position);

void pile_survey(const pile *self, tenant_surveyor *surveyor);

// Gives back the chunks that hold nothing, and says how many bytes. Call with the owner's lock.
size_t pile_trim(pile *self);

// The pile is empty. Call with the owner's lock.
void pile_finish(pile *self);
