// The thread that does the upkeep, so that the game's threads take no faults and make no system calls.
// It is started and stopped from outside malloc, where libc holds no locks.

#pragma once

#include "os/base.h"

// Starts the thread, unless it runs already or is forbidden. It ends when the calling thread does, so
// that it never keeps a process alive.
void background_start(void);

// Ends the thread and waits for it. Gives whether it was running.
bool background_stop(void);

// Ends the thread and lets it never start again.
void background_forbid(void);

bool background_is_running(void);

// The pthread_t of the thread that runs or last ran, or 0.
uintptr_t background_thread(void);

// Has the thread do some upkeep. False if there is no thread.
bool background_wake(void);

// The thread is not among those that a fork copies.
void background_forget(void);
