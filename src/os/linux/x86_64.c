// The registers, system calls and stack switches of x86-64.

#include "os/linux/processor.h"

#ifdef __x86_64__

#include <errno.h>
#include <signal.h>
#include <string.h>

#include "os/linux/syscall.h"
#include "os/machine.h"

enum { SYSCALL_BYTES = 2, RED_ZONE_BYTES = 128, GENERAL_REGISTERS = REG_RIP };

long linux_syscall(long number, long a, long b, long c, long d, long e, long f) {
  register long r10 __asm__("r10") = d;
  register long r8 __asm__("r8") = e;
  register long r9 __asm__("r9") = f;
  __asm__ volatile("syscall"
                   : "+a"(number)
                   : "D"(a), "S"(b), "d"(c), "r"(r10), "r"(r8), "r"(r9)
                   : "rcx", "r11", "memory");
  return number;
}

// The old stack pointer stays in the frame register, so that a debugger can walk through the switch.
ASSEMBLY(os_call_on_stack,
         "push %rbp; .cfi_def_cfa_offset 16; .cfi_offset %rbp, -16;"
         "mov %rsp, %rbp; .cfi_def_cfa_register %rbp;"
         "mov %rdx, %rsp; mov %rdi, %rax; mov %rsi, %rdi; call *%rax; leave; .cfi_def_cfa %rsp, 8; ret;");

ASSEMBLY(os_call_with_registers_saved,
         ".irp saved, rbx, rbp, r12, r13, r14, r15, r15\n push %\\saved; .cfi_adjust_cfa_offset 8\n .endr\n"
         "mov %rdx, %rax; mov %rsp, %rdx; call *%rax; add $56, %rsp; .cfi_adjust_cfa_offset -56; ret;");

// The nop is for unwinders that look one byte before a return address.
__asm__(
    ".pushsection .text; nop; .globl linux_return_from_signal; .hidden linux_return_from_signal;"
    ".type linux_return_from_signal, %function;"
    "linux_return_from_signal: __restore_rt: movq $15, %rax; syscall; .popsection");

bool linux_is_bare_signal_return(uintptr_t pc) {
  (void)pc;
  return false;
}

os_frame os_interrupted_frame(const void *context) {
  const greg_t *registers = ((const ucontext_t *)context)->uc_mcontext.gregs;
  return (os_frame){(uintptr_t)registers[REG_RIP], (uintptr_t)registers[REG_RSP],
                    (uintptr_t)registers[REG_RBP]};
}

bool os_fault_was_write(const void *context) {
  enum { PAGE_FAULT_WRITE = 2 };
  return ((const ucontext_t *)context)->uc_mcontext.gregs[REG_ERR] & PAGE_FAULT_WRITE;
}

uintptr_t linux_fiber_return(const ucontext_t *fiber) {
  return *(const uintptr_t *)os_interrupted_frame(fiber).sp;
}

// The instruction leaves its own end in rcx, and a call that will be restarted has been backed up.
static bool is_in_system_call(const greg_t *registers) {
  return registers[REG_RCX] == registers[REG_RIP] || registers[REG_RCX] == registers[REG_RIP] + SYSCALL_BYTES;
}

// The kernel describes the extended state in the last bytes of the part that every processor has.
static size_t vector_state_bytes(const struct _libc_fpstate *vectors) {
  struct _fpx_sw_bytes note;
  memcpy(&note, (const char *)(vectors + 1) - sizeof note, sizeof note);
  return note.magic1 == FP_XSTATE_MAGIC1 ? note.xstate_size : sizeof *vectors;
}

void linux_copy_registers(const mcontext_t *machine, os_thread_state *state) {
  _Static_assert(sizeof state->registers >= GENERAL_REGISTERS * sizeof(greg_t), "the general registers fit");
  state->live_stack = (uintptr_t)machine->gregs[REG_RSP];
  memcpy(state->registers, machine->gregs, GENERAL_REGISTERS * sizeof(greg_t));
  // Across a call into libc, vector registers and the red zone hold only leftovers.
  if (is_in_system_call(machine->gregs)) return;
  state->live_stack -= RED_ZONE_BYTES;
  state->vectors = (uintptr_t)machine->fpregs;
  state->vector_bytes = machine->fpregs ? vector_state_bytes(machine->fpregs) : 0;
}

uintptr_t linux_thread_handle(void) {
  return (uintptr_t)__builtin_thread_pointer();
}

// The kernel does not tell a handler which call it interrupted, but libc loads the number just before.
bool linux_interrupted_call(const mcontext_t *machine, linux_call *call) {
  enum { MOVE_TO_EAX = 0xb8 };
  const greg_t *registers = machine->gregs;
  uint8_t code[1 + sizeof call->number];
  if (registers[REG_RAX] != -EINTR || registers[REG_RCX] != registers[REG_RIP] ||
      !linux_peek((uintptr_t)registers[REG_RIP] - SYSCALL_BYTES - sizeof code, code, sizeof code)) {
    return false;
  }
  *call =
      (linux_call){.second = registers[REG_RSI], .third = registers[REG_RDX], .fourth = registers[REG_R10]};
  memcpy(&call->number, code + 1, sizeof call->number);
  return code[0] == MOVE_TO_EAX;
}

void linux_repeat_call(mcontext_t *machine, const linux_call *call) {
  machine->gregs[REG_RAX] = call->number;
  machine->gregs[REG_RDX] = call->third;
  machine->gregs[REG_R10] = call->fourth;
  machine->gregs[REG_RIP] -= SYSCALL_BYTES;
}

#endif
