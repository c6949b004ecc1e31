// Registers, interrupted system calls and glibc's thread descriptors.

#include "os/thread_state.h"

#include <string.h>

#include "os/linux/processor.h"
#include "os/linux/signals.h"
#include "os/linux/syscall.h"
#include "os/machine.h"
#include "os/os.h"
#include "os/pause.h"
#include "os/probe.h"
#include "os/signals.h"

bool linux_peek(uintptr_t address, void *bytes, size_t length) {
  if (!os_readable(address) || !os_readable(address + length - 1)) return false;
  memcpy(bytes, (const void *)address, length);
  return true;
}

os_thread_state os_saved_state(uintptr_t live_stack) {
  return (os_thread_state){.id = os_thread_id(), .handle = linux_thread_handle(), .live_stack = live_stack};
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
  return state;
}

// An event loop with a timeout would be late if it started afresh, and expects EINTR anyway.
static bool may_start_afresh(const linux_call *call) {
  switch (call->number) {
#ifdef SYS_poll
    case SYS_poll:
      return (int)call->third < 0;
    case SYS_epoll_wait:
#endif
    case SYS_epoll_pwait:
      return (int)call->fourth < 0;
#ifdef SYS_futex_time64
    case SYS_clock_nanosleep_time64:
    case SYS_futex_time64:
    case SYS_ppoll_time64:
    case SYS_pselect6_time64:
    case SYS_rt_sigtimedwait_time64:
    case SYS__newselect:
#endif
#ifdef SYS_pause
    case SYS_pause:
    case SYS_select:
#endif
    case SYS_clock_nanosleep:
    case SYS_futex:
    case SYS_nanosleep:
    case SYS_ppoll:
    case SYS_pselect6:
    case SYS_rt_sigsuspend:
    case SYS_rt_sigtimedwait:
      return true;
    default:
      return false;
  }
}

void os_hide_interruption(void *context) {
  ucontext_t *interrupted = context;
  linux_call call;
  os_forget_readable();
  if (!linux_interrupted_call(&interrupted->uc_mcontext, &call) || !may_start_afresh(&call)) return;

  // A signal for the program has a right to end the wait.
  uint64_t pending = 0;
  uint64_t blocked;
  SYSCALL(rt_sigpending, &pending, sizeof pending);
  memcpy(&blocked, &interrupted->uc_sigmask, sizeof blocked);
  if (pending & ~blocked & ~linux_signal_bit(OS_TOOL_SIGNAL)) return;
  linux_repeat_call(&interrupted->uc_mcontext, &call);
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
