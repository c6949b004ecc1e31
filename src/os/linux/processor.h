// What the Linux layer asks of a processor, beside os/machine.h, os/thread_state.h and linux_syscall.
// One of x86_64.c, i386.c and aarch64.c defines it all.

#pragma once

#include <ucontext.h>

#include "os/thread_state.h"

// How many registers a function must preserve, and where glibc's descriptor of a thread has its id.
#if defined(__x86_64__)
enum { SAVED_WORDS = 6, THREAD_ID_AT = 720 };
#elif defined(__i386__)
enum { SAVED_WORDS = 4, THREAD_ID_AT = 104 };
#elif defined(__aarch64__)
enum { SAVED_WORDS = 20, THREAD_ID_AT = 208 };
#else
#error "poolhall knows x86-64, 32-bit x86 and 64-bit Arm"
#endif

// Defines a function of this library from its instructions.
#define ASSEMBLY(name, code)                                                                        \
  __asm__(".pushsection .text; .p2align 4; .globl " #name "; .hidden " #name "; .type " #name       \
          ", %function;" #name ": .cfi_startproc;" code ".cfi_endproc; .size " #name ", . - " #name \
          ";"                                                                                       \
          ".popsection")

// Where a handler returns to. Debuggers and unwinders know a signal's frame by its very instructions.
void linux_return_from_signal(void);

// Whether a frame with this return address is a signal's, though no unwind table says so.
bool linux_is_bare_signal_return(uintptr_t pc);

// What the function of a context from makecontext returns to.
uintptr_t linux_fiber_return(const ucontext_t *fiber);

// Fills the registers of `state` and says where its stack is live.
void linux_copy_registers(const mcontext_t *machine, os_thread_state *state);

// The calling thread's pthread_t.
uintptr_t linux_thread_handle(void);

typedef struct {
  uint32_t number;
  long second, third, fourth;  // of its arguments
} linux_call;

// The system call that a signal has just ended with EINTR. False if there is none, or it cannot be repeated.
bool linux_interrupted_call(const mcontext_t *machine, linux_call *call);

// The third and fourth argument may differ only if the instruction is in libc, as on 32-bit x86 it is not.
void linux_repeat_call(mcontext_t *machine, const linux_call *call);

// Copies bytes from an address that may not be mapped.
bool linux_peek(uintptr_t address, void *bytes, size_t length);
