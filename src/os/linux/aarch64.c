// The registers, system calls and stack switches of 64-bit Arm.

#include "os/linux/processor.h"

#ifdef __aarch64__

#include <pthread.h>
#include <signal.h>
#include <string.h>

#include "os/linux/syscall.h"
#include "os/machine.h"

enum { FRAME_REGISTER = 29, LINK_REGISTER = 30, GENERAL_REGISTERS = 31 };
#define SUPERVISOR_CALL UINT32_C(0xd4000001)
#define LOAD_SIGRETURN_NUMBER UINT32_C(0xd2801168)

ASSEMBLY(linux_syscall,
         "mov x8, x0; mov x0, x1; mov x1, x2; mov x2, x3; mov x3, x4; mov x4, x5; mov x5, x6; svc 0; ret;");

#define ENTER(bytes)                                                                            \
  "stp x29, x30, [sp, -" #bytes "]!; .cfi_def_cfa_offset " #bytes "; .cfi_offset x29, -" #bytes \
  ";"                                                                                           \
  ".cfi_offset x30, 8 - " #bytes "; mov x29, sp; .cfi_def_cfa_register x29;"
#define LEAVE(bytes)                                           \
  "mov sp, x29; ldp x29, x30, [sp], " #bytes                   \
  "; .cfi_def_cfa sp, 0; .cfi_restore x29; .cfi_restore x30; " \
  "ret;"

// The old stack pointer stays in the frame register, so that a debugger can walk through the switch.
ASSEMBLY(os_call_on_stack, ENTER(16) "mov sp, x2; mov x3, x0; mov x0, x1; blr x3;" LEAVE(16));

// Compilers park pointers in the saved vector registers too.
ASSEMBLY(os_call_with_registers_saved,
         ENTER(160) "stp x19, x20, [sp, 16]; stp x21, x22, [sp, 32]; stp x23, x24, [sp, 48];"
                    "stp x25, x26, [sp, 64]; stp x27, x28, [sp, 80]; stp d8, d9, [sp, 96];"
                    "stp d10, d11, [sp, 112]; stp d12, d13, [sp, 128]; stp d14, d15, [sp, 144];"
                    "mov x3, x2; mov x2, sp; blr x3;" LEAVE(160));

// The nop is for unwinders that look just before a return address.
__asm__(
    ".pushsection .text; .p2align 2; nop; .globl linux_return_from_signal; .hidden linux_return_from_signal;"
    ".type linux_return_from_signal, %function; linux_return_from_signal: mov x8, 139; svc 0; .popsection");

static bool instruction_is(uintptr_t address, uint32_t expected) {
  uint32_t found;
  return linux_peek(address, &found, sizeof found) && found == expected;
}

bool linux_is_bare_signal_return(uintptr_t pc) {
  return instruction_is(pc, LOAD_SIGRETURN_NUMBER) && instruction_is(pc + sizeof(uint32_t), SUPERVISOR_CALL);
}

os_frame os_interrupted_frame(const void *context) {
  const mcontext_t *machine = &((const ucontext_t *)context)->uc_mcontext;
  return (os_frame){machine->pc, machine->sp, machine->regs[FRAME_REGISTER], machine->regs[LINK_REGISTER]};
}

// The kernel adds a record of the exception to those that follow the general registers.
bool os_fault_was_write(const void *context) {
  enum { WRITE_NOT_READ = 1 << 6 };
  const struct _aarch64_ctx *record = (const void *)((const ucontext_t *)context)->uc_mcontext.__reserved;
  while (record->magic && record->magic != ESR_MAGIC)
    record = (const void *)((const char *)record + record->size);
  return record->magic && ((const struct esr_context *)record)->esr & WRITE_NOT_READ;
}

uintptr_t linux_fiber_return(const ucontext_t *fiber) {
  return fiber->uc_mcontext.regs[LINK_REGISTER];
}

void linux_copy_registers(const mcontext_t *machine, os_thread_state *state) {
  enum { VECTOR_WORDS = 2, FIRST_SAVED_VECTOR = 8, LAST_SAVED_VECTOR = 15, VECTORS = 32 };
  _Static_assert(OS_REGISTER_WORDS >= GENERAL_REGISTERS + VECTORS * VECTOR_WORDS, "all registers fit");
  state->live_stack = machine->sp;
  memcpy(state->registers, machine->regs, sizeof machine->regs);
  const struct fpsimd_context *vectors = (const struct fpsimd_context *)machine->__reserved;
  if (vectors->head.magic != FPSIMD_MAGIC) return;
  // Across a call into libc, the vector registers that it need not save hold only leftovers.
  bool in_call = instruction_is(machine->pc, SUPERVISOR_CALL) ||
                 instruction_is(machine->pc - sizeof(uint32_t), SUPERVISOR_CALL);
  size_t first = in_call ? FIRST_SAVED_VECTOR : 0;
  size_t end = in_call ? LAST_SAVED_VECTOR + 1 : VECTORS;
  memcpy(state->registers + GENERAL_REGISTERS, vectors->vregs + first,
         (end - first) * sizeof *vectors->vregs);
}

uintptr_t linux_thread_handle(void) {
  return pthread_self();
}

// The result has taken the place of the call's first argument, so no call can be repeated.
bool linux_interrupted_call(const mcontext_t *machine, linux_call *call) {
  (void)machine, (void)call;
  return false;
}

void linux_repeat_call(mcontext_t *machine, const linux_call *call) {
  (void)machine, (void)call;
}

#endif
