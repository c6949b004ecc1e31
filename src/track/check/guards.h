// Blocks that have a mapping to themselves and touch a page that cannot be accessed. Once freed, they cannot
// be accessed either. Any thread may call.

#pragma once

#include <signal.h>

#include "track/check/layout.h"

// Gives the block's run, with the note's front, room and guard filled in, or NULL. The memory is zero.
run *guards_map(size_t size, size_t alignment, guard_side side);

// Closes a freed block, and gives how much memory it may hold.
size_t guards_close(const checked *it);

// For the handler of SIGSEGV. If the fault is at one of our pages, reports it, opens the page so that the
// program can go on, and gives true.
bool guards_explain_fault(const siginfo_t *details, const void *context);
