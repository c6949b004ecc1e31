#include "heap/background.h"

#include <errno.h>

#include "heap/page_supply.h"
#include "heap/upkeep.h"
#include "os/os.h"

enum { BELL_QUIET, BELL_RUNG, BELL_AWAITED };

static struct {
  os_lock lock;  // guards starting and stopping
  os_helper thread;
  _Atomic bool running, forbidden;
  _Atomic uint32_t bell;
} background;

static void set_running(bool running) {
  store_relaxed(&background.running, running);
  page_supply_expect_help(running);
}

static void work(void) {
  for (;;) {
    // Pairs with the release in ring(), so that a step sees what the ringer did.
    atomic_exchange_explicit(&background.bell, BELL_QUIET, memory_order_acquire);
    if (!load_relaxed(&background.running)) return;
    uint32_t sleep_ms = upkeep_step_ahead();
    uint32_t quiet = BELL_QUIET;
    if (sleep_ms && atomic_compare_exchange_strong_explicit(&background.bell, &quiet, BELL_AWAITED,
                                                            memory_order_relaxed, memory_order_relaxed)) {
      os_wait(&background.bell, BELL_AWAITED, sleep_ms);
    }
  }
}

static void ring(void) {
  if (atomic_exchange_explicit(&background.bell, BELL_RUNG, memory_order_release) == BELL_AWAITED) {
    os_wake_one(&background.bell);
  }
}

// The last thread to end runs the exit handlers, and that must be one of the program's.
static void starter_ends(void *unused) {
  (void)unused;
  background_stop();
}

void background_start(void) {
  if (load_relaxed(&background.running) || load_relaxed(&background.forbidden)) return;
  // Only a try, because starting a thread can run code that starts another.
  if (!os_lock_try(&background.lock)) return;
  int saved_errno = errno;
  if (!load_relaxed(&background.running) && !load_relaxed(&background.forbidden) &&
      os_at_thread_end(starter_ends)) {
    set_running(true);
    if (!os_helper_start(&background.thread, work)) set_running(false);
  }
  errno = saved_errno;
  os_lock_drop(&background.lock);
}

bool background_stop(void) {
  os_lock_take(&background.lock);
  bool was_running = background_is_running() && os_helper_is_here(&background.thread);
  if (was_running) {
    set_running(false);
    ring();
    os_helper_join(&background.thread);
  }
  os_lock_drop(&background.lock);
  return was_running;
}

void background_forbid(void) {
  store_relaxed(&background.forbidden, true);
  background_stop();
}

bool background_is_running(void) {
  return load_relaxed(&background.running);
}

uintptr_t background_thread(void) {
  return (uintptr_t)background.thread.handle;
}

bool background_wake(void) {
  if (!background_is_running()) return false;
  ring();
  return true;
}

void background_forget(void) {
  store_relaxed(&background.lock.state, LOCK_FREE);
  set_running(false);
}
