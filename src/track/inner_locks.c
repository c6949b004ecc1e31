#include "track/inner_locks.h"

#include "heap/heap.h"
#include "os/os.h"

static struct { _Alignas(CACHE_LINE_BYTES) os_lock lock; } locks[INNER_LOCK_COUNT];

static _Thread_local volatile struct {
  uint8_t held;  // a bit for each lock, set before it is taken and cleared after it is dropped
  bool heap_was_busy[INNER_LOCK_COUNT], taken_for_fork[INNER_LOCK_COUNT];
} self;

static void keep_handlers_out(inner_lock which) {
  self.held = (uint8_t)(self.held | 1U << which);
  self.heap_was_busy[which] = this_thread.busy;
  this_thread.busy = true;
  atomic_signal_fence(memory_order_seq_cst);
}

static void let_handlers_in(inner_lock which) {
  atomic_signal_fence(memory_order_seq_cst);
  this_thread.busy = self.heap_was_busy[which];
  self.held = (uint8_t)(self.held & ~(1U << which));
}

bool inner_lock_take(inner_lock which) {
  if (self.held >> which) return false;
  keep_handlers_out(which);
  os_lock_take(&locks[which].lock);
  return true;
}

bool inner_lock_take_soon(inner_lock which) {
  enum { TRIES = 100, PAUSE_MS = 1 };
  if (self.held >> which & 1) return false;
  keep_handlers_out(which);
  for (int tries = 0; tries < TRIES; tries++) {
    if (os_lock_try(&locks[which].lock)) return true;
    _Atomic uint32_t never_woken = 0;
    os_wait(&never_woken, 0, PAUSE_MS);
  }
  let_handlers_in(which);
  return false;
}

void inner_lock_drop(inner_lock which) {
  os_lock_drop(&locks[which].lock);
  let_handlers_in(which);
}

void inner_locks_before_fork(void) {
  for (inner_lock which = 0; which < INNER_LOCK_COUNT; which++)
    self.taken_for_fork[which] = inner_lock_take(which);
}

void inner_locks_after_fork(void) {
  for (inner_lock which = INNER_LOCK_COUNT; which-- > 0;) {
    if (self.taken_for_fork[which]) inner_lock_drop(which);
  }
}
