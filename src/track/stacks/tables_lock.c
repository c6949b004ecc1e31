// The conditions that the unwinder runs under.

#include "track/stacks/tables_lock.h"

#include <errno.h>

#include "os/probe.h"
#include "os/unwind.h"
#include "track/stacks/storage.h"

// Fibers and small threads have no room for libunwind, which takes several KiB a step.
#define UNWINDER_STACK_BYTES (128 * KIB)

static char *unwinder_stack;
static _Thread_local volatile bool unwinding;

bool unwinder_stack_start(void) {
  unwinder_stack = storage_take(UNWINDER_STACK_BYTES);
  return unwinder_stack;
}

bool with_unwinder(void (*work)(void *), void *argument) {
  // Locking first lets a waiting thread be paused by a signal.
  if (!stack_tables_lock()) return false;
  int saved_errno = errno;
  uint64_t blocked = os_block_signals();
  unwinding = true;
  os_call_on_stack(work, argument, unwinder_stack + UNWINDER_STACK_BYTES);
  unwinding = false;
  stack_tables_unlock();
  os_restore_signals(blocked);
  errno = saved_errno;
  return true;
}

// Not under the lock: dlopen waits for the loader, and the loader allocates.
const char *unwinder_load(void) {
  int saved_errno = errno;
  unwinding = true;
  const char *failure = os_unwind_load();
  unwinding = false;
  errno = saved_errno;
  return failure;
}

bool inside_unwinder(void) {
  return unwinding;
}
