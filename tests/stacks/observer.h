// A malloc that takes a stack and passes the call on to libc, and ways to look at those stacks.

#pragma once

#include "track/stacks/stacks.h"

enum { DEPTH = 64 };

// Exported and never inlined or cloned, so that dladdr can name it.
#ifdef __clang__
#define NAMED __attribute__((noinline))
#else
#define NAMED __attribute__((noipa))
#endif

// Of this thread's latest allocation.
extern _Thread_local volatile stack_id last_stack;

// Allocates, and gives the stack of that.
stack_id here(void);

// The names of the stack's functions, innermost first, each followed by a space: "?" for one with no exported
// name, "!" before an interrupted one, and "..." at the end of a cut stack. Lasts until the next call.
const char *describe(stack_id id);

#define assert_starts_with(text, start) assert_string_equal(strndupa(text, strlen(start)), start)
