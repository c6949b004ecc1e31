// Where a thread that is standing still may hold pointers, apart from ordinary memory.

#pragma once

#include "os/base.h"

#ifdef __aarch64__
enum { OS_REGISTER_WORDS = 95 };
#else
enum { OS_REGISTER_WORDS = 48 };
#endif

typedef struct os_thread_state {
  int id;
  uintptr_t handle;        // its pthread_t
  uintptr_t live_stack;    // what its stack holds below this is left over from calls that have returned
  uintptr_t signal_stack;  // where the alternate stack starts, if the thread is on it; else 0
  uintptr_t registers[OS_REGISTER_WORDS];
  uintptr_t vectors;  // registers that are too many to copy, in the signal's frame; memmove keeps data there
  size_t vector_bytes;
  struct os_thread_state *next;
} os_thread_state;

// Of the calling thread, from a signal handler's third argument.
os_thread_state os_interrupted_state(const void *context);

// Of the calling thread, from what os_call_with_registers_saved has passed.
os_thread_state os_saved_state(uintptr_t live_stack);

// The same in a handler that libc's function of this name has called, less that function's own frames: their
// gaps hold whatever the program's last calls left there.
os_thread_state os_state_before(const char *exit_function, uintptr_t live_stack);

// Pushes its caller's registers and calls `work` with where they are. Reach it by a tail call: any frame
// in between has gaps, in which a stale pointer could hide a leak.
ARGUMENTS_IN_REGISTERS void os_call_with_registers_saved(int first, int second,
                                                         void (*work)(int, int, uintptr_t live_stack));

// A handler makes most waits fail with EINTR. This has the wait go on instead, where that can be done.
void os_hide_interruption(void *context);

enum { OS_STACK_KEPT_BYTES = 2 * sizeof(void *) };

typedef struct {
  uintptr_t start, end;
  uintptr_t kept;  // OS_STACK_KEPT_BYTES here point to memory that libc keeps for the stack's next thread
  bool is_libcs;   // libc mapped it, and keeps it for another thread when this one has ended
} os_thread_stack;

// The stack of any thread but the first, running or ended. All zero if `handle` is a thread's no longer.
os_thread_stack os_stack_of(uintptr_t handle);

// Whether a thread that has ended, and still has a stack, holds its result for a join.
bool os_awaits_join(uintptr_t handle);
