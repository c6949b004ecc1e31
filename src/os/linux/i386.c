// The registers, system calls and stack switches of 32-bit x86.

#include "os/linux/processor.h"

#ifdef __i386__

#include <errno.h>
#include <string.h>

#include "os/linux/syscall.h"
#include "os/machine.h"

enum { SYSCALL_BYTES = 2, FIRST_GENERAL = REG_EDI, GENERAL_REGISTERS = REG_EAX + 1 - REG_EDI };

#define PUSH_SAVED_REGISTERS                                                                                \
  ".irp saved, ebx, esi, edi, ebp\n push %\\saved; .cfi_adjust_cfa_offset 4; .cfi_rel_offset %\\saved, 0\n" \
  ".endr\n"
#define POP_SAVED_REGISTERS                                                                            \
  ".irp saved, ebp, edi, esi, ebx\n pop %\\saved; .cfi_adjust_cfa_offset -4; .cfi_restore %\\saved\n " \
  ".endr\n"

// The thread's descriptor holds the kernel's fast entry, which libc uses too.
ASSEMBLY(linux_syscall, PUSH_SAVED_REGISTERS
         "mov 20(%esp), %eax; mov 24(%esp), %ebx; mov 28(%esp), %ecx; mov 32(%esp), %edx;"
         "mov 36(%esp), %esi; mov 40(%esp), %edi; mov 44(%esp), %ebp; call *%gs:0x10\n" POP_SAVED_REGISTERS
         "ret;");

// The old stack pointer stays in the frame register, so that a debugger can walk through the switch.
ASSEMBLY(os_call_on_stack,
         "push %ebp; .cfi_def_cfa_offset 8; .cfi_offset %ebp, -8; mov %esp, %ebp; .cfi_def_cfa_register %ebp;"
         "mov 16(%ebp), %esp; sub $12, %esp; push 12(%ebp); call *8(%ebp);"
         "leave; .cfi_def_cfa %esp, 4; ret;");

// Its own arguments are in eax, edx and ecx.
ASSEMBLY(os_call_with_registers_saved, PUSH_SAVED_REGISTERS
         "mov %esp, %ebp; .cfi_def_cfa_register %ebp; and $-16, %esp; push %ebp; push %ebp; push %edx;"
         "push %eax; call *%ecx; mov %ebp, %esp; .cfi_def_cfa_register %esp\n" POP_SAVED_REGISTERS "ret;");

// The nop is for unwinders that look one byte before a return address.
__asm__(
    ".pushsection .text; nop; .globl linux_return_from_signal; .hidden linux_return_from_signal;"
    ".type linux_return_from_signal, %function;"
    "linux_return_from_signal: __restore_rt: movl $173, %eax; int $0x80; .popsection");

bool linux_is_bare_signal_return(uintptr_t pc) {
  (void)pc;
  return false;
}

os_frame os_interrupted_frame(const void *context) {
  const greg_t *registers = ((const ucontext_t *)context)->uc_mcontext.gregs;
  return (os_frame){(uintptr_t)registers[REG_EIP], (uintptr_t)registers[REG_ESP],
                    (uintptr_t)registers[REG_EBP]};
}

bool os_fault_was_write(const void *context) {
  enum { PAGE_FAULT_WRITE = 2 };
  return ((const ucontext_t *)context)->uc_mcontext.gregs[REG_ERR] & PAGE_FAULT_WRITE;
}

uintptr_t linux_fiber_return(const ucontext_t *fiber) {
  return *(const uintptr_t *)os_interrupted_frame(fiber).sp;
}

// However a call enters the kernel, it comes back after an `int $0x80`, and is restarted at it.
static bool is_system_call(uintptr_t address) {
  char code[SYSCALL_BYTES];
  return linux_peek(address, code, sizeof code) && memcmp(code, "\xcd\x80", sizeof code) == 0;
}

void linux_copy_registers(const mcontext_t *machine, os_thread_state *state) {
  // In the kernel's signal frame the vector registers follow the x87's state, which is all libc declares.
  enum { VECTORS_AT = 272, VECTOR_BYTES = 8 * 16 };
  _Static_assert(sizeof state->registers >= GENERAL_REGISTERS * sizeof(greg_t) + VECTOR_BYTES,
                 "the general and the vector registers fit");
  uintptr_t pc = (uintptr_t)machine->gregs[REG_EIP];
  state->live_stack = (uintptr_t)machine->gregs[REG_ESP];
  memcpy(state->registers, machine->gregs + FIRST_GENERAL, GENERAL_REGISTERS * sizeof(greg_t));
  // Across a call into libc, vector registers hold only leftovers.
  if (!machine->fpregs || is_system_call(pc) || is_system_call(pc - SYSCALL_BYTES)) return;
  memcpy(state->registers + GENERAL_REGISTERS, (const char *)machine->fpregs + VECTORS_AT, VECTOR_BYTES);
}

uintptr_t linux_thread_handle(void) {
  return (uintptr_t)__builtin_thread_pointer();
}

// The kernel does not tell a handler which call it interrupted, but libc loads the number shortly before it
// calls the fast entry, which has pushed three registers since.
bool linux_interrupted_call(const mcontext_t *machine, linux_call *call) {
  enum { MOVE_TO_EAX = 0xb8, PUSHED_BYTES = 12, SEARCHED_BYTES = 32, NUMBER_LIMIT = 512 };
  static const char entry[] = "\x65\xff\x15\x10\0\0";
  const greg_t *registers = machine->gregs;
  uintptr_t caller;
  uint8_t code[SEARCHED_BYTES + sizeof entry];
  if (registers[REG_EAX] != -EINTR || !is_system_call((uintptr_t)registers[REG_EIP] - SYSCALL_BYTES) ||
      !linux_peek((uintptr_t)registers[REG_ESP] + PUSHED_BYTES, &caller, sizeof caller) ||
      !linux_peek(caller - sizeof code, code, sizeof code) ||
      memcmp(code + SEARCHED_BYTES, entry, sizeof entry) != 0) {
    return false;
  }
  *call = (linux_call){.third = registers[REG_EDX], .fourth = registers[REG_ESI]};
  for (size_t at = SEARCHED_BYTES - sizeof call->number; at-- > 0;) {
    memcpy(&call->number, code + at + 1, sizeof call->number);
    if (code[at] == MOVE_TO_EAX && call->number < NUMBER_LIMIT) return true;
  }
  return false;
}

void linux_repeat_call(mcontext_t *machine, const linux_call *call) {
  machine->gregs[REG_EAX] = (greg_t)call->number;
  machine->gregs[REG_EIP] -= SYSCALL_BYTES;
}

#endif
