#include "os/lock.h"

#include "os/os.h"

// A few microseconds: longer than a running holder needs, and shorter than sleeping takes.
// Waits double, so that a busy holder keeps its cache lines for several turns.
enum { FIRST_WAIT_SPINS = 4, LAST_WAIT_SPINS = 128 };

static void relax(void) {
#if defined(__x86_64__) || defined(__i386__)
  __builtin_ia32_pause();
#elif defined(__aarch64__)
  __asm__ volatile("isb");
#endif
}

void os_lock_wait(os_lock *lock) {
  for (int spins = FIRST_WAIT_SPINS; spins <= LAST_WAIT_SPINS; spins *= 2) {
    for (int spin = 0; spin < spins; spin++) relax();
    if (load_relaxed(&lock->state) == LOCK_FREE && os_lock_try(lock)) return;
  }
  while (atomic_exchange_explicit(&lock->state, LOCK_AWAITED, memory_order_acquire) != LOCK_FREE) {
    os_wait(&lock->state, LOCK_AWAITED, OS_FOREVER);
  }
}

void os_lock_wake(os_lock *lock) {
  os_wake_one(&lock->state);
}
