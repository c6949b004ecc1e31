// What the files of the macOS layer share, and what they offer to preload/darwin/.

#pragma once

#include <errno.h>

#include "os/machine.h"
#include "os/thread_state.h"

// macOS has no stable system calls, only libSystem's functions. This undoes what they do to errno.
#define KEEP_ERRNO __attribute__((cleanup(darwin_restore_errno), unused)) const int kept_errno = errno
static inline void darwin_restore_errno(const int *kept) {
  errno = *kept;
}

#define DARWIN_ZONE_NAME "poolhall"

// What os_at_fork was given, for the malloc zone to call.
typedef struct {
  void (*before)(void), (*in_parent)(void), (*in_child)(void);
} darwin_fork_handlers;
INTERNAL darwin_fork_handlers darwin_at_fork;

// Calls exit, whose handlers are told neither its status nor where the program's stack ends.
void darwin_exit(int status, int unused, uintptr_t live_stack);

// Whether the module was there at start or is one of the system's. dyld finds those without its lock.
bool darwin_module_is_permanent(uintptr_t address);

// --- arm64.c or x86_64.c defines these.

// Fills in the registers of a suspended thread, whose id is set, and says where its stack is live.
bool darwin_copy_registers(os_thread_state *state);

// Whether a function with this compact unwind encoding keeps its caller's state in a frame record.
bool darwin_has_frame_record(uint32_t encoding);

// libunwind's context starts as the kernel's state of a thread does.
void darwin_fill_context(void *context, const os_frame *frame);

// libunwind's number for the frame register.
INTERNAL const int darwin_frame_register;

#define ASSEMBLY(name, code)                                                                  \
  __asm__(".text\n.p2align 4\n.private_extern _" #name "\n_" #name ":\n.cfi_startproc\n" code \
          "\n.cfi_endproc")

#define DARWIN_GET_STATE(thread, flavour, into)                                     \
  (thread_get_state((thread_act_t)(thread)->id, flavour, (thread_state_t) & (into), \
                    &(mach_msg_type_number_t){flavour##_COUNT}) == KERN_SUCCESS)
