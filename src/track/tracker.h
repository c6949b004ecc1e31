// Starts tracking, and takes the captures: one when the process ends, and snapshots on request.

#pragma once

#include "options/options.h"
#include "os/thread_state.h"
#include "track/check/errors.h"

// Call once, before the heap starts. Allocates nothing. If it fails, it says why and gives false.
bool tracker_start(const option_values *options);

// Call when the program has started a thread.
void tracker_note_thread(uintptr_t handle);

// Takes the last capture and hands it over. Safe in a signal handler. Other threads stay paused and signals
// blocked, so the caller must end the process, by system calls alone. `ending` is CAPTURE_EXITED or one of
// its like. Gives whether the report asks for the option `error_exitcode`.
bool tracker_end(unsigned ending, int status, const os_thread_state *self);

// Takes the last capture early and carries on, because the program is about to filter its system calls.
void tracker_end_before_filter(const os_thread_state *self);

// False once the last capture has been taken early.
bool tracker_will_report(void);

// Calls `work` while other threads are paused, unless the last capture has been taken.
void tracker_inspect(void (*work)(void *), void *argument);

// Has the command say whether a suppression covers the error. Safe in a signal handler. Only this thread
// waits.
bool tracker_is_suppressed(const folded_error *error);
