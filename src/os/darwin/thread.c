// Waiting, time, the helper thread, the ends of threads and fork on macOS.

#include <mach/mach.h>
#include <signal.h>
#include <time.h>
#include <unistd.h>

#include "os/clock.h"
#include "os/darwin/darwin.h"
#include "os/os.h"
#include "os/probe.h"
#include "os/signals.h"

// libc++ waits on atomics with these two, so they stay, though no header has them.
int __ulock_wait(uint32_t operation, void *word, uint64_t expected, uint32_t timeout_us);
int __ulock_wake(uint32_t operation, void *word, uint64_t unused);
enum { COMPARE_AND_WAIT = 1, KEEPING_ERRNO = 1 << 24, US_PER_MS = 1000, NS_PER_US = 1000 };

// A timeout of 0 would be for ever.
void os_wait(_Atomic uint32_t *word, uint32_t expected, uint32_t timeout_ms) {
  size_t timeout_us = timeout_ms == OS_FOREVER ? 0 : min_size((size_t)timeout_ms * US_PER_MS + 1, UINT32_MAX);
  __ulock_wait(COMPARE_AND_WAIT | KEEPING_ERRNO, (void *)word, expected, (uint32_t)timeout_us);
}

void os_wake_one(_Atomic uint32_t *word) {
  __ulock_wake(COMPARE_AND_WAIT | KEEPING_ERRNO, (void *)word, 0);
}

uint64_t os_steady_ns(void) {
  return clock_gettime_nsec_np(CLOCK_UPTIME_RAW);
}

uint64_t os_ns_since_1970(void) {
  return clock_gettime_nsec_np(CLOCK_REALTIME);
}

uint64_t os_now_us(void) {
  return os_steady_ns() / NS_PER_US;
}

// The name of its Mach port.
int os_thread_id(void) {
  return (int)pthread_mach_thread_np(pthread_self());
}

// A lifeline holds a right to its thread's port, which turns into a dead name when the thread ends. Names
// mean nothing in the child of a fork, where whoever held a lifeline before keeps it.
static bool has_ended(uint64_t holder) {
  mach_port_type_t type = 0;
  return holder >> 32 == (uint64_t)getpid() &&
         mach_port_type(mach_task_self(), (mach_port_name_t)holder, &type) == KERN_SUCCESS &&
         type & MACH_PORT_TYPE_DEAD_NAME;
}

static void release_port(uint64_t holder) {
  if (holder >> 32 == (uint64_t)getpid()) mach_port_deallocate(mach_task_self(), (mach_port_name_t)holder);
}

void os_lifeline_start(os_lifeline *lifeline) {
  store_relaxed(&lifeline->holder, 0);
  os_lifeline_take(lifeline);
}

bool os_lifeline_take(os_lifeline *lifeline) {
  uint64_t before = load_relaxed(&lifeline->holder);
  if (before && !has_ended(before)) return false;
  uint64_t self = (uint64_t)getpid() << 32 | mach_thread_self();
  bool taken = atomic_compare_exchange_strong_explicit(&lifeline->holder, &before, self, memory_order_acquire,
                                                       memory_order_relaxed);
  release_port(taken ? before : self);
  return taken;
}

// The release pairs with the acquire in os_lifeline_take.
void os_lifeline_drop(os_lifeline *lifeline) {
  release_port(atomic_exchange_explicit(&lifeline->holder, 0, memory_order_release));
}

static void *run_helper(void *helper) {
  pthread_setname_np("poolhall");
  ((os_helper *)helper)->work();
  return NULL;
}

// The class is below a game's main thread, but not so low that the thread is kept to the slow cores.
bool os_helper_start(os_helper *helper, void (*work)(void)) {
  helper->work = work;
  helper->process = getpid();
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_set_qos_class_np(&attributes, QOS_CLASS_DEFAULT, 0);
  uint64_t blocked = os_hold_signals();
  int error = pthread_create(&helper->handle, &attributes, run_helper, helper);
  os_restore_signals(blocked);
  pthread_attr_destroy(&attributes);
  return error == 0;
}

bool os_helper_is_here(const os_helper *helper) {
  return helper->process == getpid();
}

void os_helper_join(os_helper *helper) {
  pthread_join(helper->handle, NULL);
}

bool os_at_thread_end(void (*callback)(void *)) {
  static pthread_key_t key;
  static bool created;
  if (!created) created = pthread_key_create(&key, callback) == 0;
  return created && pthread_setspecific(key, &key) == 0;
}

darwin_fork_handlers darwin_at_fork;

// Handlers from pthread_atfork would run before libSystem takes dyld's and dispatch's locks, whose holders
// allocate.
void os_at_fork(void (*before)(void), void (*in_parent)(void), void (*in_child)(void)) {
  darwin_at_fork = (darwin_fork_handlers){before, in_parent, in_child};
}
