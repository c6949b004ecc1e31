// The end of a checked block: it is filled or closed, held in a quarantine, verified, and given back to the
// heap. Any thread may call.

#pragma once

#include "track/check/layout.h"
#include "track/check/quarantine.h"
#include "track/frames/frames.h"

// False if there is no memory.
bool retire_start(size_t quarantine_bytes);

// Ends a live block's life, or its life at one size. The stack comes from the head, as the record may be
// damaged.
ALWAYS_INLINE void end_life(checked *it) {
  frames_note_free(&(block_record){it->record->origin, (uint64_t)allocated_stack(it) << SMALL_SIZE_BITS},
                   it->size);
  change_state(it, LIVE, RELEASED);
}

// These take a live block whose sentinels have been checked.
void retire_big(checked *it, stack_id stack);

ALWAYS_INLINE void retire_small(checked *it, stack_id stack) {
  end_life(it);
  record_free(it, stack, origins_own_number());
  fill_slot(it->block, FREED_BYTE, it->room);
  change_state(it, RELEASED, HELD);
  quarantine_add_small(it->slot, (size_t)((char *)(it->record + 1) - it->slot));
}

// Ends every wait, when memory has run out. Gives whether any block was waiting.
bool retire_hurry(void);
