// A stack for each thread's signal handlers, so that a stack overflow is reported and a small fiber can be
// paused. When a thread ends, its stack passes to the next new one.

#pragma once

#include "os/base.h"

// Gives the calling thread one, unless the program has.
void signal_stacks_attach(void);

// Takes no lock.
void signal_stacks_visit(void (*visit)(uintptr_t start, size_t size, void *context), void *context);
