// Guards around blocks, and poison in them. A guard's bytes follow from their address and the whole key of
// the allocator, so no other allocator's can pass for them. Sanitizers are told to forbid both.

#pragma once

#include "engine/allocator.h"

enum { GUARD_BYTES = 16 };

typedef struct {
  char *start;
  size_t size;
  size_t front, back;  // the bytes of guard that touch each end
  watch_note *note;    // a tracker's, or NULL
} guarded_block;

// Hands a block to the game. Unless `keeps_state`, it gets a pattern that shows a read before a write.
void guard_open(const allocator *owner, guarded_block block, bool keeps_state);

// PH_OK, PH_OVERRUN or PH_UNDERRUN. This and guard_poison_is_whole show a tracker what they find.
ph_status guard_check(const allocator *owner, guarded_block block);

// Takes a block from the game. Unless `keeps_state`, it is poisoned.
void guard_close(guarded_block block, bool keeps_state);

// Whether a closed block still holds its poison.
bool guard_poison_is_whole(const allocator *owner, guarded_block block);
