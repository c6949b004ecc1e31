// The tables' lock, and the conditions that the unwinder runs under.

#include "track/stacks/tables_lock.h"

#include <errno.h>

#include "os/lock.h"
#include "os/probe.h"
#include "os/unwind.h"
#include "track/stacks/stacks.h"
#include "track/stacks/storage.h"

// Fibers and small threads have no room for libunwind, which takes several KiB a step.
#define UNWINDER_STACK_BYTES (128 * KIB)

static os_lock lock;
static char *unwinder_stack;

static _Thread_local volatile struct {
  bool updating;  // set before the lock is taken and cleared after it is dropped
  bool forking;   // the lock is held for a fork, and other fork handlers may allocate
  bool unwinding;
} self;

bool stack_tables_lock(void) {
  if (self.updating) return false;
  self.updating = true;
  if (!self.forking) os_lock_take(&lock);
  return true;
}

void stack_tables_unlock(void) {
  if (!self.forking) os_lock_drop(&lock);
  self.updating = false;
}

void stacks_before_fork(void) {
  if (!stack_tables_lock()) return;
  self.forking = true;
  self.updating = false;
}

void stacks_after_fork(void) {
  if (!self.forking) return;
  self.updating = true;
  self.forking = false;
  stack_tables_unlock();
}

bool unwinder_stack_start(void) {
  unwinder_stack = storage_take(UNWINDER_STACK_BYTES);
  return unwinder_stack;
}

bool with_unwinder(void (*work)(void *), void *argument) {
  // Locking first lets a waiting thread be paused by a signal.
  if (!stack_tables_lock()) return false;
  int saved_errno = errno;
  uint64_t blocked = os_block_signals();
  self.unwinding = true;
  os_call_on_stack(work, argument, unwinder_stack + UNWINDER_STACK_BYTES);
  self.unwinding = false;
  stack_tables_unlock();
  os_restore_signals(blocked);
  errno = saved_errno;
  return true;
}

// Not under the lock: dlopen waits for the loader, and the loader allocates.
const char *unwinder_load(void) {
  int saved_errno = errno;
  self.unwinding = true;
  const char *failure = os_unwind_load();
  self.unwinding = false;
  errno = saved_errno;
  return failure;
}

bool inside_unwinder(void) {
  return self.unwinding;
}
