// Two uses of rt_sigprocmask: its own, and as a test of whether an address can be read.

#include "os/probe.h"

#include <errno.h>
#include <signal.h>

#include "os/linux/syscall.h"

// The kernel copies the set in before it looks at the action, so the error says whether it could.
bool os_probe(uintptr_t address) {
  enum { NO_SUCH_ACTION = -1 };
  return SYSCALL(rt_sigprocmask, NO_SUCH_ACTION, address, NULL, sizeof(uint64_t)) != -EFAULT;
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
