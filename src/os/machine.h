// What a stack walk must know about the processor: which registers matter and how to get them.

#pragma once

#include <stdbool.h>
#include <stdint.h>

// A function's state at a call it made: enough to find every caller above it.
typedef struct {
  uintptr_t pc;  // where the call returns to
  uintptr_t sp;  // the stack pointer once it has returned
  uintptr_t fp;  // the frame register, whatever it holds
} os_frame;

// The state of whoever called the function this is written in. That function gets a frame pointer, so
// keep it out of a fast path: use it in a noinline function that the fast path reaches by a tail call.
#define OS_CALLER()                                                                     \
  ((os_frame){(uintptr_t)__builtin_return_address(0), (uintptr_t)__builtin_dwarf_cfa(), \
              *(const uintptr_t *)__builtin_frame_address(0)})

// The state that a signal interrupted, from its handler's third argument. `pc` is the instruction itself.
os_frame os_interrupted_frame(const void *context);

// Whether the access that raised SIGSEGV was a write, from the same argument.
bool os_fault_was_write(const void *context);

// Calls `work` on the stack that ends at `top`, which is 16-byte aligned.
void os_call_on_stack(void (*work)(void *), void *argument, void *top);

// What a function started by makecontext returns to. No unwind table says that the stack ends there.
uintptr_t os_fiber_return_address(void);

// libunwind's number for the frame register.
#if defined(__x86_64__)
#define OS_UNWIND_FRAME_REGISTER UNW_X86_64_RBP
#elif defined(__i386__)
#define OS_UNWIND_FRAME_REGISTER UNW_X86_EBP
#else
#error "os/machine.h and os/linux/machine.c do not know this processor"
#endif
