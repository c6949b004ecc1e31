// The one path by which a process ends, for the tools that report then.

#pragma once

#include <signal.h>
#include <stdbool.h>

// Call at start, if an option asks for something at the end.
void ending_watch(void);

// False unless ending_watch was called, and in the child of a vfork, which only borrows our memory.
bool ending_is_watched(void);

// Call in the handler of a signal that is about to kill the process.
void ending_by_signal(int number, bool crash, const void *context);

// Call when the program is about to exit behind libc's back.
void ending_by_system_call(int status);

// Call when the program is about to filter its system calls.
void ending_before_filter(void);
