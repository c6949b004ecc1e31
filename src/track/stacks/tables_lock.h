// The one lock over all of the stack tables. Only writers take it, and no other lock is taken under it.

#pragma once

#include "track/inner_locks.h"

// False if this thread holds it already: a signal has interrupted an update.
static inline bool stack_tables_lock(void) {
  return inner_lock_take(STACKS_LOCK);
}

static inline void stack_tables_unlock(void) {
  inner_lock_drop(STACKS_LOCK);
}

bool unwinder_stack_start(void);

// Runs `work` under the lock, with signals blocked, on a stack large enough for the unwinder. Keeps errno.
// False, as above, if it could not.
bool with_unwinder(void (*work)(void *), void *argument);

// Loads the unwinder. Gives NULL, or why it failed.
const char *unwinder_load(void);

// Whether this thread is in either call, so that what it allocates is ours.
bool inside_unwinder(void);
