// Registers and glibc's thread descriptors.

#include "os/thread_state.h"

#include <string.h>

#include "os/linux/processor.h"
#include "os/linux/syscall.h"
#include "os/machine.h"
#include "os/os.h"
#include "os/probe.h"
#include "os/signals.h"

bool linux_peek(uintptr_t address, void *bytes, size_t length) {
  if (!os_readable(address) || !os_readable(address + length - 1)) return false;
  memcpy(bytes, (const void *)address, length);
  return true;
}

static void find_signal_stack(os_thread_state *state) {
  stack_t now = {0};
  SYSCALL(sigaltstack, NULL, &now);
  if (state->live_stack - (uintptr_t)now.ss_sp < now.ss_size) state->signal_stack = (uintptr_t)now.ss_sp;
}

os_thread_state os_saved_state(uintptr_t live_stack) {
  os_thread_state state = {.id = os_thread_id(), .handle = linux_thread_handle(), .live_stack = live_stack};
  if (live_stack) find_signal_stack(&state);
  return state;
}

// exit calls one function, which starts by pushing the registers that it will use.
os_thread_state os_state_before(const char *exit_function, uintptr_t live_stack) {
  enum { MOST_WORDS = 48, SAVED_BYTES = SAVED_WORDS * sizeof(uintptr_t) };
  os_thread_state state = os_saved_state(live_stack);
  const uintptr_t *words = (const uintptr_t *)live_stack;
  for (size_t at = 0; at < MOST_WORDS && os_readable((uintptr_t)&words[at]); at++) {
    if (!os_libc_function_holds(exit_function, words[at])) continue;
    memcpy(state.registers, words, SAVED_BYTES);
    state.live_stack = (uintptr_t)&words[at] - (OS_HAS_LINK_REGISTER ? sizeof *words : SAVED_BYTES);
    break;
  }
  return state;
}

os_thread_state os_interrupted_state(const void *context) {
  os_thread_state state = os_saved_state(0);
  linux_copy_registers(&((const ucontext_t *)context)->uc_mcontext, &state);
  find_signal_stack(&state);
  return state;
}

enum { DESCRIPTOR_WORDS = 256 };

// The descriptor lies near the top of the stack. At places that change between versions, it has a block of
// keys, then a pointer to that block, and further on the stack's start, its size and the size of its guard.
os_thread_stack os_stack_of(uintptr_t handle) {
  enum { KEY_WORDS = 64 };
  // The thread-local data is above the descriptor on Arm, and below it on x86.
  size_t to_thread_pointer = (uintptr_t)__builtin_thread_pointer() - linux_thread_handle();
  size_t most_bytes_above = to_thread_pointer ? 64 * MIB : 16 * KIB;
  const uintptr_t *words = (const uintptr_t *)handle;
  if (!os_readable(handle) || !os_readable((uintptr_t)&words[DESCRIPTOR_WORDS + 1]))
    return (os_thread_stack){0};
  size_t at = KEY_WORDS;
  while (at < DESCRIPTOR_WORDS && words[at] != (uintptr_t)&words[at - KEY_WORDS]) at++;
  for (; at < DESCRIPTOR_WORDS; at++) {
    uintptr_t start = words[at];
    size_t size = words[at + 1];
    if (size < start && start < handle && start + size - handle - 1 < most_bytes_above) {
      return (os_thread_stack){start, start + size, handle + to_thread_pointer, words[at + 2] != 0};
    }
  }
  return (os_thread_stack){0};
}

// A join sets the id to -1, and a detached thread is its own joiner. If glibc changes that, the answer is
// yes, which calls nothing lost.
bool os_awaits_join(uintptr_t handle) {
  enum { SELF = 2 };  // on x86, the last word that always points at the descriptor
  if (*(const int *)(handle + THREAD_ID_AT) == -1) return false;
  for (size_t at = SELF + 1; at < DESCRIPTOR_WORDS; at++) {
    if (((const uintptr_t *)handle)[at] == handle) return false;
  }
  return true;
}
