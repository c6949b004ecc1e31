// The registers and stack switches of an Intel Mac, or of Rosetta.

#include "os/darwin/darwin.h"

#ifdef __x86_64__

#include <libunwind.h>
#include <mach-o/compact_unwind_encoding.h>
#include <mach/mach.h>
#include <string.h>
#include <sys/ucontext.h>

enum { RED_ZONE_BYTES = 128, GENERAL_REGISTERS = 16, VECTOR_REGISTERS = 16 };

const int darwin_frame_register = UNW_X86_64_RBP;

bool darwin_has_frame_record(uint32_t encoding) {
  return (encoding & UNWIND_X86_64_MODE_MASK) == UNWIND_X86_64_MODE_RBP_FRAME;
}

void darwin_fill_context(void *context, const os_frame *frame) {
  x86_thread_state64_t general = {.__rip = frame->pc, .__rsp = frame->sp, .__rbp = frame->fp};
  _Static_assert(sizeof general <= sizeof(unw_context_t), "it fits");
  memcpy(context, &general, sizeof general);
}

static void copy(const x86_thread_state64_t *general, const x86_float_state64_t *vectors,
                 os_thread_state *state) {
  memcpy(state->registers, general, GENERAL_REGISTERS * sizeof(uintptr_t));
  memcpy(state->registers + GENERAL_REGISTERS,
         (const char *)vectors + offsetof(x86_float_state64_t, __fpu_xmm0),
         VECTOR_REGISTERS * sizeof vectors->__fpu_xmm0);
  state->live_stack = general->__rsp - RED_ZONE_BYTES;
}

bool darwin_copy_registers(os_thread_state *state) {
  x86_thread_state64_t general;
  x86_float_state64_t vectors = {0};
  if (!DARWIN_GET_STATE(state, x86_THREAD_STATE64, general)) return false;
  (void)DARWIN_GET_STATE(state, x86_FLOAT_STATE64, vectors);
  copy(&general, &vectors, state);
  return true;
}

os_thread_state os_interrupted_state(const void *context) {
  mcontext_t machine = ((const ucontext_t *)context)->uc_mcontext;
  os_thread_state state = os_saved_state(0);
  copy(&machine->__ss, &machine->__fs, &state);
  return state;
}

os_frame os_interrupted_frame(const void *context) {
  const x86_thread_state64_t *general = &((const ucontext_t *)context)->uc_mcontext->__ss;
  return (os_frame){general->__rip, general->__rsp, general->__rbp};
}

ASSEMBLY(
    os_call_on_stack,
    "push %rbp\n.cfi_def_cfa_offset 16\n.cfi_offset %rbp, -16\nmov %rsp, %rbp\n.cfi_def_cfa_register %rbp\n"
    "mov %rdx, %rsp\nmov %rdi, %rax\nmov %rsi, %rdi\ncall *%rax\nleave\nret");

ASSEMBLY(
    os_call_with_registers_saved,
    "push %rbp\n.cfi_def_cfa_offset 16\n.cfi_offset %rbp, -16\nmov %rsp, %rbp\n.cfi_def_cfa_register %rbp\n"
    ".irp saved, rbx, r12, r13, r14, r15, r15\npush %\\saved\n.endr\n"
    "mov %rdx, %rax\nmov %rsp, %rdx\ncall *%rax\nleave\nret");

#endif
