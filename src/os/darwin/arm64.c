// The registers and stack switches of Apple silicon.

#include "os/darwin/darwin.h"

#ifdef __aarch64__

#include <libunwind.h>
#include <mach/mach.h>
#include <string.h>
#include <sys/ucontext.h>

enum { RED_ZONE_BYTES = 128, GENERAL_REGISTERS = 31 };

const int darwin_frame_register = UNW_ARM64_FP;

// Here every function that makes a call must have one, whatever table describes it.
bool darwin_has_frame_record(uint32_t encoding) {
  (void)encoding;
  return true;
}

void darwin_fill_context(void *context, const os_frame *frame) {
  arm_thread_state64_t general = {
      .__pc = frame->pc, .__sp = frame->sp, .__fp = frame->fp, .__lr = frame->link};
  _Static_assert(sizeof general <= sizeof(unw_context_t), "it fits");
  memcpy(context, &general, sizeof general);
}

static void copy(const arm_thread_state64_t *general, const arm_neon_state64_t *vectors,
                 os_thread_state *state) {
  memcpy(state->registers, general, GENERAL_REGISTERS * sizeof(uintptr_t));
  memcpy(state->registers + GENERAL_REGISTERS, vectors->__v, sizeof vectors->__v);
  state->live_stack = general->__sp - RED_ZONE_BYTES;
}

bool darwin_copy_registers(os_thread_state *state) {
  arm_thread_state64_t general;
  arm_neon_state64_t vectors = {0};
  if (!DARWIN_GET_STATE(state, ARM_THREAD_STATE64, general)) return false;
  (void)DARWIN_GET_STATE(state, ARM_NEON_STATE64, vectors);
  copy(&general, &vectors, state);
  return true;
}

os_thread_state os_interrupted_state(const void *context) {
  mcontext_t machine = ((const ucontext_t *)context)->uc_mcontext;
  os_thread_state state = os_saved_state(0);
  copy(&machine->__ss, &machine->__ns, &state);
  return state;
}

os_frame os_interrupted_frame(const void *context) {
  const arm_thread_state64_t *general = &((const ucontext_t *)context)->uc_mcontext->__ss;
  return (os_frame){os_code_address(general->__pc), general->__sp, general->__fp, general->__lr};
}

#define ENTER                                                                                            \
  "stp x29, x30, [sp, #-16]!\nmov x29, sp\n.cfi_def_cfa w29, 16\n.cfi_offset w30, -8\n.cfi_offset w29, " \
  "-16\n"
#define LEAVE "mov sp, x29\nldp x29, x30, [sp], #16\nret"

ASSEMBLY(os_call_on_stack, ENTER "mov sp, x2\nmov x3, x0\nmov x0, x1\nblr x3\n" LEAVE);

ASSEMBLY(os_call_with_registers_saved, ENTER
         "stp x19, x20, [sp, #-16]!\nstp x21, x22, [sp, #-16]!\nstp x23, x24, [sp, #-16]!\n"
         "stp x25, x26, [sp, #-16]!\nstp x27, x28, [sp, #-16]!\nstp d8, d9, [sp, #-16]!\n"
         "stp d10, d11, [sp, #-16]!\nstp d12, d13, [sp, #-16]!\nstp d14, d15, [sp, #-16]!\n"
         "mov x3, x2\nmov x2, sp\nblr x3\n" LEAVE);

#endif
