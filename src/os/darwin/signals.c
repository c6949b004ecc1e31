#include "os/signals.h"

#include <pthread.h>
#include <unistd.h>

#include "os/attempt.h"
#include "os/darwin/darwin.h"
#include "os/pause.h"
#include "os/probe.h"

// sigprocmask would change every thread's mask.
static uint64_t change_mask(int how, sigset_t signals) {
  KEEP_ERRNO;
  sigset_t before = 0;
  pthread_sigmask(how, &signals, &before);
  return before;
}

uint64_t os_block_signals(void) {
  return change_mask(SIG_SETMASK, ~(sigset_t)0);
}

// Threads are paused without a signal.
uint64_t os_hold_signals(void) {
  return os_block_signals();
}

void os_restore_signals(uint64_t blocked) {
  change_mask(SIG_SETMASK, (sigset_t)blocked);
}

bool os_has_signal_stack(void) {
  KEEP_ERRNO;
  stack_t now = {0};
  sigaltstack(NULL, &now);
  return !(now.ss_flags & SS_DISABLE);
}

void os_set_signal_stack(void *base, size_t size) {
  KEEP_ERRNO;
  sigaltstack(&(stack_t){.ss_sp = base, .ss_size = size}, NULL);
}

// A dispatch thread cannot be signalled alone, and the kernel may pick any other, which must then be running.
void os_pass_on_signal(int number, const siginfo_t *details, void *context) {
  (void)details, (void)context;
  signal(number, SIG_DFL);
  change_mask(SIG_UNBLOCK, sigmask(number));
  if (pthread_kill(pthread_self(), number) == 0) return;
  kill(getpid(), number);
  os_resume_threads();
}

bool os_attempt(void (*work)(void *), void *argument) {
  if (escape) return attempt(work, argument);
  struct sigaction ours = {.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO | SA_NODEFER};
  struct sigaction on_segv;
  struct sigaction on_bus;
  sigaction(SIGSEGV, &ours, &on_segv);
  sigaction(SIGBUS, &ours, &on_bus);
  uint64_t blocked = change_mask(SIG_UNBLOCK, sigmask(SIGSEGV) | sigmask(SIGBUS));
  bool finished = attempt(work, argument);
  os_restore_signals(blocked);
  sigaction(SIGSEGV, &on_segv, NULL);
  sigaction(SIGBUS, &on_bus, NULL);
  return finished;
}
