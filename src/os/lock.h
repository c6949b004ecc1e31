// A mutex that is free when zero. A waiter sleeps, so a real-time thread cannot starve the holder.

#pragma once

#include "os/base.h"

typedef struct {
  _Atomic uint32_t state;
} os_lock;

enum { LOCK_FREE, LOCK_HELD, LOCK_AWAITED };

void os_lock_wait(os_lock *lock);
void os_lock_wake(os_lock *lock);

static inline bool os_lock_try(os_lock *lock) {
  uint32_t expected = LOCK_FREE;
  return atomic_compare_exchange_strong_explicit(&lock->state, &expected, LOCK_HELD, memory_order_acquire,
                                                 memory_order_relaxed);
}

static inline void os_lock_take(os_lock *lock) {
  if (unlikely(!os_lock_try(lock))) os_lock_wait(lock);
}

// The release pairs with the acquire of the next os_lock_try or os_lock_wait.
static inline void os_lock_drop(os_lock *lock) {
  if (unlikely(atomic_exchange_explicit(&lock->state, LOCK_FREE, memory_order_release) == LOCK_AWAITED)) {
    os_lock_wake(lock);
  }
}

// os_lock_take or os_lock_drop, for code that visits many locks around a fork.
typedef void os_lock_action(os_lock *lock);
