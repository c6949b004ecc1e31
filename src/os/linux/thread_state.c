// Registers, interrupted system calls and glibc's thread descriptors, on x86-64.

#include "os/thread_state.h"

#include <errno.h>
#include <string.h>
#include <ucontext.h>

#include "os/linux/signals.h"
#include "os/linux/syscall.h"
#include "os/os.h"
#include "os/pause.h"
#include "os/probe.h"
#include "os/signals.h"

#define PUSH(name) "push %" #name "; .cfi_adjust_cfa_offset 8;"
__asm__(
    ".pushsection .text; .globl os_call_with_registers_saved; .hidden os_call_with_registers_saved;"
    ".type os_call_with_registers_saved, %function; os_call_with_registers_saved: .cfi_startproc;"  //
    PUSH(rbx) PUSH(rbp) PUSH(r12) PUSH(r13) PUSH(r14) PUSH(r15) PUSH(r15)
    "mov %rdx, %rax; mov %rsp, %rdx; call *%rax; add $56, %rsp; .cfi_adjust_cfa_offset -56; ret;"
    ".cfi_endproc; .size os_call_with_registers_saved, . - os_call_with_registers_saved; .popsection");

enum { SYSCALL_BYTES = 2, RED_ZONE_BYTES = 128, GENERAL_REGISTERS = REG_RIP };

static bool code_is(uintptr_t address, const char *code, size_t length) {
  os_forget_readable();
  return os_readable(address) && os_readable(address + length - 1) &&
         memcmp((const void *)address, code, length) == 0;
}

// The instruction leaves its own end in rcx, and a call that will be restarted has been backed up.
static bool is_in_system_call(const greg_t *registers) {
  return registers[REG_RCX] == registers[REG_RIP] || registers[REG_RCX] == registers[REG_RIP] + SYSCALL_BYTES;
}

os_thread_state os_saved_state(uintptr_t live_stack) {
  return (os_thread_state){
      .id = os_thread_id(), .handle = (uintptr_t)__builtin_thread_pointer(), .live_stack = live_stack};
}

// exit calls one function, which starts by pushing the registers that it will use.
os_thread_state os_state_before(const char *exit_function, uintptr_t live_stack) {
  enum { MOST_WORDS = 48, SAVED_BYTES = 6 * sizeof(uintptr_t) };
  os_thread_state state = os_saved_state(live_stack);
  const uintptr_t *words = (const uintptr_t *)live_stack;
  for (size_t at = 0; at < MOST_WORDS && os_readable((uintptr_t)&words[at]); at++) {
    if (!os_libc_function_holds(exit_function, words[at])) continue;
    memcpy(state.registers, words, SAVED_BYTES);
    state.live_stack = (uintptr_t)&words[at] - SAVED_BYTES;
    break;
  }
  return state;
}

os_thread_state os_interrupted_state(const void *context) {
  const mcontext_t *machine = &((const ucontext_t *)context)->uc_mcontext;
  os_thread_state state = os_saved_state((uintptr_t)machine->gregs[REG_RSP]);
  memcpy(state.registers, machine->gregs, GENERAL_REGISTERS * sizeof(greg_t));
  // Across a call into libc, vector registers and the red zone hold only leftovers.
  if (is_in_system_call(machine->gregs)) return state;
  state.live_stack -= RED_ZONE_BYTES;
  _Static_assert(sizeof state.registers == GENERAL_REGISTERS * sizeof(greg_t) + sizeof machine->fpregs->_xmm,
                 "the general and the vector registers fit");
  if (machine->fpregs) {
    memcpy(state.registers + GENERAL_REGISTERS, machine->fpregs->_xmm, sizeof machine->fpregs->_xmm);
  }
  return state;
}

// An event loop with a timeout would be late if it started afresh, and expects EINTR anyway.
static bool may_start_afresh(uint32_t call, const greg_t *registers) {
  switch (call) {
    case SYS_poll:
      return (int)registers[REG_RDX] < 0;
    case SYS_epoll_wait:
    case SYS_epoll_pwait:
      return (int)registers[REG_R10] < 0;
    case SYS_clock_nanosleep:
    case SYS_futex:
    case SYS_nanosleep:
    case SYS_pause:
    case SYS_ppoll:
    case SYS_pselect6:
    case SYS_rt_sigsuspend:
    case SYS_rt_sigtimedwait:
    case SYS_select:
      return true;
    default:
      return false;
  }
}

// The kernel does not tell a handler which call it interrupted, but libc loads the number just before.
void os_hide_interruption(void *context) {
  ucontext_t *interrupted = context;
  greg_t *registers = interrupted->uc_mcontext.gregs;
  if (registers[REG_RAX] != -EINTR || registers[REG_RCX] != registers[REG_RIP]) return;
  uint32_t call;
  uintptr_t number_at = (uintptr_t)registers[REG_RIP] - SYSCALL_BYTES - sizeof call;
  if (!code_is(number_at - 1, "\xb8", 1)) return;
  memcpy(&call, (const void *)number_at, sizeof call);

  // A signal for the program has a right to end the wait.
  uint64_t pending = 0;
  uint64_t blocked;
  SYSCALL(rt_sigpending, &pending, sizeof pending);
  memcpy(&blocked, &interrupted->uc_sigmask, sizeof blocked);
  if (pending & ~blocked & ~linux_signal_bit(OS_TOOL_SIGNAL) || !may_start_afresh(call, registers)) return;
  registers[REG_RAX] = call;
  registers[REG_RIP] -= SYSCALL_BYTES;
}

enum { DESCRIPTOR_WORDS = 256, SELF = 2 };

// The descriptor lies at the top of the stack and starts by pointing at itself. Further on, at a place that
// changes between versions, it has the stack's start, its size and the size of its guard.
os_thread_stack os_stack_of(uintptr_t handle) {
  enum { MOST_BYTES_ABOVE = 16384 };
  const uintptr_t *words = (const uintptr_t *)handle;
  if (!os_readable(handle) || !os_readable((uintptr_t)&words[DESCRIPTOR_WORDS + 1]) || words[0] != handle ||
      words[SELF] != handle) {
    return (os_thread_stack){0};
  }
  for (size_t at = SELF + 1; at < DESCRIPTOR_WORDS; at++) {
    uintptr_t start = words[at];
    size_t size = words[at + 1];
    if (size < start && start < handle && start + size - handle - 1 < MOST_BYTES_ABOVE) {
      return (os_thread_stack){start, start + size, words[at + 2] != 0};
    }
  }
  return (os_thread_stack){0};
}

// A join sets the id to -1, and a detached thread is its own joiner. If glibc changes that, the answer is
// yes, which calls nothing lost.
bool os_awaits_join(uintptr_t handle) {
  enum { ID_AT = 720 };
  if (*(const int *)(handle + ID_AT) == -1) return false;
  for (size_t at = SELF + 1; at < DESCRIPTOR_WORDS; at++) {
    if (((const uintptr_t *)handle)[at] == handle) return false;
  }
  return true;
}
