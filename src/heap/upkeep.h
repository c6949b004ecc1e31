// Decides how much free memory stays warm: faults a reserve ahead of demand, and gives back what has
// gone unused. It works in small steps, on the background thread or else on the game's.

#pragma once

#include "os/lock.h"

// Set each time that the system begins to run short of memory. Whoever acts on it clears it.
INTERNAL _Atomic bool upkeep_met_pressure;

// Keeps at least this much in the heap, in use or warm.
void upkeep_set_floor(size_t bytes);

// Lets this much free memory stay, however long it goes unused.
void upkeep_keep_free(size_t bytes);

// One step on the background thread. Gives how many milliseconds to sleep before the next, or
// OS_FOREVER if only an alarm can make more work.
uint32_t upkeep_step_ahead(void);

// One step on a thread of the game, for want of a background thread.
void upkeep_step_inline(void);

// Whether a step would have something to do once time has passed.
bool upkeep_is_waiting(void);

// Gives back all free memory now. Gives whether there was any.
bool upkeep_trim(void);

// Gives back address space after a request for `bytes` has failed, if that could help.
void upkeep_make_room(size_t bytes);

void upkeep_visit_locks(os_lock_action *action);
