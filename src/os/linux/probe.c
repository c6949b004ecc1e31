// Has the kernel try reads that might fault, and blocks signals.

#include "os/probe.h"

#include <errno.h>
#include <signal.h>
#include <sys/uio.h>

#include "os/linux/syscall.h"

// The kernel copies the set in before it looks at the action, so the error says whether it could.
bool os_probe(uintptr_t address) {
  enum { NO_SUCH_ACTION = -1 };
  return SYSCALL(rt_sigprocmask, NO_SUCH_ACTION, address, NULL, sizeof(uint64_t)) != -EFAULT;
}

uintptr_t os_read_word(const void *address) {
  uintptr_t word = 0;
  struct iovec to = {&word, sizeof word};
  struct iovec from = {(void *)address, sizeof word};
  long result = SYSCALL(process_vm_readv, SYSCALL(gettid), &to, 1, &from, 1, 0);
  // Some containers and emulators refuse the call.
  bool refused = result < 0 && result != -EFAULT;
  return refused && os_probe((uintptr_t)address) ? *(const uintptr_t *)address : word;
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
