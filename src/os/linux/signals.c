#include "os/signals.h"

#include <string.h>

#include "os/attempt.h"
#include "os/linux/processor.h"
#include "os/linux/signals.h"
#include "os/linux/syscall.h"
#include "os/loader.h"
#include "os/os.h"
#include "os/pause.h"
#include "os/probe.h"

linux_action linux_handled_by(void (*handler)(int, siginfo_t *, void *), unsigned long flags, uint64_t mask) {
  enum { HAS_RESTORER = 0x04000000 };
  return (linux_action){handler, flags | SA_SIGINFO | HAS_RESTORER, linux_return_from_signal, mask};
}

void linux_set_action(int number, const linux_action *action, linux_action *before) {
  SYSCALL(rt_sigaction, number, action, before, sizeof action->mask);
}

int os_process_id(void) {
  return (int)SYSCALL(getpid);
}

int os_parent_id(void) {
  return (int)SYSCALL(getppid);
}

int os_thread_id(void) {
  return (int)SYSCALL(gettid);
}

char *const *os_arguments(void) {
  return (char *const *)os_first_stack_end() + 1;
}

uint64_t os_hold_signals(void) {
  uint64_t held = ~linux_signal_bit(OS_TOOL_SIGNAL);
  uint64_t before = 0;
  SYSCALL(rt_sigprocmask, SIG_SETMASK, &held, &before, sizeof held);
  return before;
}

bool os_has_signal_stack(void) {
  stack_t now = {0};
  SYSCALL(sigaltstack, NULL, &now);
  return !(now.ss_flags & SS_DISABLE);
}

void os_set_signal_stack(void *base, size_t size) {
  SYSCALL(sigaltstack, &((stack_t){.ss_sp = base, .ss_size = size}), NULL);
}

// The process dies where it was interrupted, so a core dump shows the place.
void os_pass_on_signal(int number, const siginfo_t *details, void *context) {
  uint64_t others = ~linux_signal_bit(number);
  memcpy(&((ucontext_t *)context)->uc_sigmask, &others, sizeof others);
  os_hold_signals();
  linux_set_action(number, &(linux_action){0}, NULL);
  if (SYSCALL(rt_tgsigqueueinfo, os_process_id(), os_thread_id(), number, details) != 0) {
    SYSCALL(tgkill, os_process_id(), os_thread_id(), number);
  }
}

void os_exit(int status) {
  for (;;) SYSCALL(exit_group, status);
}

// These names are looked up when they are needed, since an import costs every process that starts.
static void *libc_function(const char *name) {
  _Atomic(void *) found = NULL;
  return os_next_symbol(&found, name);
}

// glibc passes the status to both kinds of handler.
void os_at_exit(os_exit_handler *last, os_exit_handler *last_if_quick) {
  ((int (*)(os_exit_handler *, void *, void *))libc_function("__cxa_atexit"))(last, NULL, NULL);
  ((int (*)(os_exit_handler *, void *))libc_function("__cxa_at_quick_exit"))(last_if_quick, NULL);
}

// In glibc this is the very function that exit calls, and closes nothing.
void os_flush_streams(void) {
  ((int (*)(void))libc_function("fcloseall"))();
}

bool os_attempt(void (*work)(void *), void *argument) {
  if (escape) return attempt(work, argument);
  linux_action ours = linux_handled_by(on_fault, SA_NODEFER, 0);
  linux_action on_segv;
  linux_action on_bus;
  uint64_t faults = linux_signal_bit(SIGSEGV) | linux_signal_bit(SIGBUS);
  uint64_t blocked = 0;
  linux_set_action(SIGSEGV, &ours, &on_segv);
  linux_set_action(SIGBUS, &ours, &on_bus);
  SYSCALL(rt_sigprocmask, SIG_UNBLOCK, &faults, &blocked, sizeof faults);
  bool finished = attempt(work, argument);
  os_restore_signals(blocked);
  linux_set_action(SIGSEGV, &on_segv, NULL);
  linux_set_action(SIGBUS, &on_bus, NULL);
  return finished;
}
