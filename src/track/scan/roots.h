// The memory from which a block counts as reachable: all of the program's, less the heap, our own, and
// what calls that have returned and threads that have ended left on stacks.

#pragma once

#include "os/pause.h"
#include "track/scan/census.h"

// Leaves a mapping of the tracker's out of every scan. Call at start.
void roots_leave_out(void *start, size_t size);

// Call when the program has started a thread, since libc keeps its stack when it has ended.
void roots_note_thread(uintptr_t handle);

// Call at start, and in the child of a fork: there, what other threads held at that moment stays reachable.
void roots_start_with_this_thread(void);

// The `owner` of a root that can be executed, as a JIT compiler's output can.
#define ROOT_OF_CODE ((const void *)1)

// `paused` includes the calling thread. False if the system does not list the process's memory.
bool roots_find(address_ranges *roots, const census *blocks, const os_paused *paused, scratch *memory);
