// The registers and the stack switch of each processor.

#include "os/machine.h"

#include <ucontext.h>

// The switch keeps the old stack pointer in the frame register, so that a debugger can walk through it.
#if defined(__x86_64__)
enum { PC = REG_RIP, SP = REG_RSP, FP = REG_RBP };
#define SWITCH_STACK                                                                                      \
  "push %rbp; .cfi_def_cfa_offset 16; .cfi_offset %rbp, -16; mov %rsp, %rbp; .cfi_def_cfa_register %rbp;" \
  "mov %rdx, %rsp; mov %rdi, %rax; mov %rsi, %rdi; call *%rax; leave; .cfi_def_cfa %rsp, 8; ret;"
#elif defined(__i386__)
enum { PC = REG_EIP, SP = REG_ESP, FP = REG_EBP };
#define SWITCH_STACK                                                                                    \
  "push %ebp; .cfi_def_cfa_offset 8; .cfi_offset %ebp, -8; mov %esp, %ebp; .cfi_def_cfa_register %ebp;" \
  "mov 16(%ebp), %esp; sub $12, %esp; push 12(%ebp); call *8(%ebp); leave; .cfi_def_cfa %esp, 4; ret;"
#endif

__asm__(
    ".pushsection .text; .globl os_call_on_stack; .hidden os_call_on_stack;"
    ".type os_call_on_stack, %function; os_call_on_stack: .cfi_startproc;" SWITCH_STACK
    ".cfi_endproc; .size os_call_on_stack, . - os_call_on_stack; .popsection");

os_frame os_interrupted_frame(const void *context) {
  const greg_t *registers = ((const ucontext_t *)context)->uc_mcontext.gregs;
  return (os_frame){(uintptr_t)registers[PC], (uintptr_t)registers[SP], (uintptr_t)registers[FP]};
}

bool os_fault_was_write(const void *context) {
  enum { PAGE_FAULT_WRITE = 2 };
  return ((const ucontext_t *)context)->uc_mcontext.gregs[REG_ERR] & PAGE_FAULT_WRITE;
}

static void never_run(void) {}

uintptr_t os_fiber_return_address(void) {
  uintptr_t stack[64];
  ucontext_t fiber;
  getcontext(&fiber);
  fiber.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
  makecontext(&fiber, never_run, 0);
  return *(const uintptr_t *)os_interrupted_frame(&fiber).sp;
}
