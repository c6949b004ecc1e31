// Waiting, time, the helper thread and the ends of threads on Linux.

#include <errno.h>
#include <linux/close_range.h>
#include <linux/futex.h>
#include <linux/prctl.h>
#include <sched.h>
#include <signal.h>
#include <time.h>

#include "os/linux/syscall.h"
#include "os/linux/thread.h"
#include "os/os.h"

enum { MS_PER_SECOND = 1000, NS_PER_MS = 1000000 };

void os_wait(_Atomic uint32_t *word, uint32_t expected, uint32_t timeout_ms) {
  struct timespec timeout = {(time_t)(timeout_ms / MS_PER_SECOND),
                             (long)(timeout_ms % MS_PER_SECOND * NS_PER_MS)};
  SYSCALL(futex, word, FUTEX_WAIT_PRIVATE, expected, timeout_ms == OS_FOREVER ? NULL : &timeout);
}

void os_wake_one(_Atomic uint32_t *word) {
  SYSCALL(futex, word, FUTEX_WAKE_PRIVATE, 1);
}

// A system call, not the vDSO: libc's clock_gettime is a favourite of wrappers, and callers are rare.
uint64_t os_now_us(void) {
  struct timespec now = {0};
  SYSCALL(clock_gettime, CLOCK_MONOTONIC, &now);
  return (uint64_t)now.tv_sec * 1000000 + (uint64_t)now.tv_nsec / 1000;
}

// The kernel marks a robust mutex when its holder dies. There are none in an emulator, nor in an old glibc
// until libpthread is loaded; a plain lock then says that the holder lives for ever.
void os_lifeline_start(os_lifeline *lifeline) {
  pthread_mutexattr_t robust;
  lifeline->is_robust = pthread_mutexattr_init(&robust) == 0 &&
                        pthread_mutexattr_setrobust(&robust, PTHREAD_MUTEX_ROBUST) == 0 &&
                        pthread_mutex_init(&lifeline->mutex, &robust) == 0;
  store_relaxed(&lifeline->plain.state, LOCK_FREE);
  os_lifeline_take(lifeline);
}

bool os_lifeline_take(os_lifeline *lifeline) {
  if (!lifeline->is_robust) return os_lock_try(&lifeline->plain);
  int result = pthread_mutex_trylock(&lifeline->mutex);
  if (result == EOWNERDEAD) result = pthread_mutex_consistent(&lifeline->mutex);
  return result == 0;
}

void os_lifeline_drop(os_lifeline *lifeline) {
  if (lifeline->is_robust) {
    pthread_mutex_unlock(&lifeline->mutex);
  } else {
    os_lock_drop(&lifeline->plain);
  }
}

static bool own_descriptors;  // only the helper thread

bool linux_helper_may_open_files(void) {
  return own_descriptors;
}

static void *run_helper(void *argument) {
  os_helper *helper = argument;
  helper->id = (int)SYSCALL(gettid);
  SYSCALL(prctl, PR_SET_NAME, "poolhall");
  // A batch thread waits for a processor instead of taking the game's, yet is never starved.
  if (!os_is_sandboxed()) SYSCALL(sched_setscheduler, 0, SCHED_BATCH, &(struct sched_param){0});
  // With an empty table of its own, the thread cannot take a number that the program expects to be free.
  own_descriptors = !syscall_failed(SYSCALL(close_range, 0, ~0U, CLOSE_RANGE_UNSHARE));
  helper->work();
  return NULL;
}

bool os_helper_start(os_helper *helper, void (*work)(void)) {
  enum { WORK_STACK_BYTES = 128 * KIB };
  static _Atomic(void *) next;
  __typeof__(pthread_create) *create = os_next_symbol(&next, "pthread_create");
  if (!create) return false;
  helper->work = work;
  helper->process = (int)SYSCALL(getpid);
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  // The program's thread-local data comes out of the stack, and only glibc knows how much that is.
  static _Atomic(void *) least;
  size_t (*least_stack)(const pthread_attr_t *) = os_next_symbol(&least, "__pthread_get_minstack");
  if (least_stack) pthread_attr_setstacksize(&attributes, least_stack(&attributes) + WORK_STACK_BYTES);
  int error = create(&helper->handle, &attributes, run_helper, helper);
  pthread_attr_destroy(&attributes);
  pthread_sigmask(SIG_SETMASK, &before, NULL);
  return error == 0;
}

bool os_helper_is_here(const os_helper *helper) {
  return helper->process == SYSCALL(getpid);
}

void os_helper_join(os_helper *helper) {
  enum { MOST_POLLS = 10000, POLL_NS = 10000 };
  int cancellation = 0;
  pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancellation);
  pthread_join(helper->handle, NULL);
  pthread_setcancelstate(cancellation, NULL);
  // The join returns a moment before the kernel strikes the thread off, and unshare would still fail.
  if (os_is_sandboxed()) return;
  for (int poll = 0; poll < MOST_POLLS && SYSCALL(tgkill, helper->process, helper->id, 0) == 0; poll++) {
    SYSCALL(clock_nanosleep, CLOCK_MONOTONIC, 0, &((struct timespec){0, POLL_NS}));
  }
}

// A libc loaded by dlmopen numbers its keys from zero again but shares each thread's slots, so ours is
// the last of a long row.
static bool create_distant_key(pthread_key_t *key, void (*callback)(void *)) {
  enum { ROW = 96 };
  pthread_key_t row[ROW];
  size_t count = 0;
  while (count < ROW && pthread_key_create(&row[count], callback) == 0) count++;
  if (!count) return false;
  *key = row[--count];
  while (count) pthread_key_delete(row[--count]);
  return true;
}

bool os_at_thread_end(void (*callback)(void *)) {
  static pthread_key_t key;
  static bool created;
  if (!created) created = create_distant_key(&key, callback);
  return created && pthread_setspecific(key, &key) == 0;
}

// fork takes the lock of stdio's list after all handlers have run. Its holder may be waiting for a
// stream whose holder is in malloc, so it must be taken before the heap's locks, as glibc does itself.
void _IO_list_lock(void);
void _IO_list_unlock(void);
void _IO_list_resetlock(void);

// pthread_atfork is linked in at the far end of the library, where it would cost every process a page fault.
int __register_atfork(void (*before)(void), void (*in_parent)(void), void (*in_child)(void), void *module);

void os_at_fork(void (*before)(void), void (*in_parent)(void), void (*in_child)(void)) {
  __register_atfork(before, in_parent, in_child, NULL);
  __register_atfork(_IO_list_lock, _IO_list_unlock, _IO_list_resetlock, NULL);
}
