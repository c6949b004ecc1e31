// Stacks that the unwinder walks whole, at some microseconds each: those that no rule can follow, those taken
// before it was loaded, and those that are being verified.

#pragma once

#include "track/stacks/sites.h"

void plain_start(size_t max_depth);

stack_id plain_stack(const os_frame *first, bool exact);

// Counts in stacks_verdict whether `id` is what the unwinder finds.
void plain_verify(const os_frame *first, stack_id id);

// Copies the stack and gives an id whose frames come later. STACK_UNKNOWN if there is no room for the copy.
// Once plain_complete_early has run, is plain_stack.
stack_id plain_early_stack(const os_frame *first, bool exact);

// Call once, when the unwinder has been loaded or has failed to.
void plain_complete_early(bool loaded);
