// What a stack walk must know about the processor: which registers matter and how to get them.

#pragma once

#include <stdbool.h>
#include <stdint.h>

#ifdef __aarch64__
#define OS_HAS_LINK_REGISTER 1
// The bits above may hold a signature.
#ifdef __APPLE__
#define OS_CODE_ADDRESS_BITS 47
#else
#define OS_CODE_ADDRESS_BITS 48
#endif
#else
#define OS_HAS_LINK_REGISTER 0
#define OS_CODE_ADDRESS_BITS (8 * __SIZEOF_POINTER__)
#endif

// A function's state at a call it made: enough to find every caller above it.
typedef struct {
  uintptr_t pc;  // where the call returns to
  uintptr_t sp;  // the stack pointer once it has returned
  uintptr_t fp;  // the frame register, whatever it holds
#if OS_HAS_LINK_REGISTER
  uintptr_t link;  // only of an interrupted function, which may not have stored it; else 0
#endif
} os_frame;

static inline uintptr_t os_link_register(const os_frame *frame) {
#if OS_HAS_LINK_REGISTER
  return frame->link;
#else
  (void)frame;
  return 0;
#endif
}

// Where a return address that was stored on the stack points.
static inline uintptr_t os_code_address(uintptr_t stored) {
  return stored & UINTPTR_MAX >> (8 * sizeof stored - OS_CODE_ADDRESS_BITS);
}

#if defined(__aarch64__) && defined(__clang__)
#define OS_CALLERS_STACK() __builtin_sponentry()
#elif defined(__i386__)
#define OS_CALLERS_STACK() ((void **)__builtin_frame_address(0) + 2)
#else
#define OS_CALLERS_STACK() __builtin_dwarf_cfa()
#endif

// The state of whoever called the function this is written in. That function gets a frame pointer, so
// keep it out of a fast path: use it in a noinline function that the fast path reaches by a tail call.
#define OS_CALLER()                                         \
  ((os_frame){.pc = (uintptr_t)__builtin_return_address(0), \
              .sp = (uintptr_t)OS_CALLERS_STACK(),          \
              .fp = *(const uintptr_t *)__builtin_frame_address(0)})

// The state that a signal interrupted, from its handler's third argument. `pc` is the instruction itself.
os_frame os_interrupted_frame(const void *context);

// Whether the access that raised SIGSEGV was a write, from the same argument.
bool os_fault_was_write(const void *context);

// Calls `work` on the stack that ends at `top`, which is 16-byte aligned.
void os_call_on_stack(void (*work)(void *), void *argument, void *top);
