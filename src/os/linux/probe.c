// Two uses of rt_sigprocmask: its own, and as a test of whether an address can be read.

#include "os/probe.h"

#include <errno.h>
#include <signal.h>

#include "os/linux/syscall.h"

enum { REMEMBERED_SPANS = 2048, NO_SUCH_ACTION = -1 };

static _Atomic uintptr_t readable[REMEMBERED_SPANS];

bool os_readable(uintptr_t address) {
  uintptr_t span = address / OS_PROBE_BYTES;
  if (span == 0) return false;
  _Atomic uintptr_t *slot = &readable[(span ^ span / REMEMBERED_SPANS) % REMEMBERED_SPANS];
  if (load_relaxed(slot) == span) return true;
  // The kernel copies the set in before it looks at the action, so the error says whether it could.
  if (SYSCALL(rt_sigprocmask, NO_SUCH_ACTION, span * OS_PROBE_BYTES, NULL, sizeof(uint64_t)) == -EFAULT) {
    return false;
  }
  store_relaxed(slot, span);
  return true;
}

void os_forget_readable(void) {
  for (size_t i = 0; i < REMEMBERED_SPANS; i++) store_relaxed(&readable[i], 0);
}

uint64_t os_block_signals(void) {
  uint64_t all = UINT64_MAX;
  uint64_t blocked = 0;
  SYSCALL(rt_sigprocmask, SIG_SETMASK, &all, &blocked, sizeof all);
  return blocked;
}

void os_restore_signals(uint64_t blocked) {
  SYSCALL(rt_sigprocmask, SIG_SETMASK, &blocked, NULL, sizeof blocked);
}
