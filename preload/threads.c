// Starts the background thread when the program starts one of its own, which shows that threads are
// allowed, and ends it before the program does anything that a second thread would break.

#include <errno.h>
#include <linux/prctl.h>
#include <sched.h>
#include <stdarg.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <threads.h>
#include <unistd.h>

#include "ending.h"
#include "heap/background.h"
#include "heap/heap.h"
#include "os/os.h"
#include "os/probe.h"
#include "start.h"
#include "track/tracker.h"

static void before_thread_start(void) {
  ensure_started();
  os_libc_start_allocator();
}

static void after_thread_start(const pthread_t *thread) {
  // The new thread may have freed the place of its handle already.
  if (tracking && tracker_will_report()) tracker_note_thread(os_read_word(thread));
  background_start();
}

EXPORT int pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*work)(void *),
                          void *argument) {
  static _Atomic(void *) next;
  before_thread_start();
  __typeof__(pthread_create) *create = os_next_symbol(&next, "pthread_create");
  // On an old glibc, a weak reference can find this wrapper in a program that has no libpthread.
  int error = create ? create(thread, attributes, work, argument) : ENOSYS;
  if (!error) after_thread_start(thread);
  return error;
}

EXPORT int thrd_create(thrd_t *thread, thrd_start_t work, void *argument) {
  static _Atomic(void *) next;
  before_thread_start();
  int result = ((__typeof__(thrd_create) *)os_next_symbol(&next, "thrd_create"))(thread, work, argument);
  if (result == thrd_success) after_thread_start(thread);
  return result;
}

// A signal handler may have interrupted a call whose lock the thread is waiting for.
static void stop_background(void) {
  if (!this_thread.busy) background_stop();
}

static void before_filter(void) {
  background_forbid();
  ending_before_filter();
  os_note_sandbox();
}

// A copy of the process that runs no fork handlers would inherit the thread's locks and miss its work.
static bool is_bare_fork(long number, long first) {
#ifdef SYS_fork
  if (number == SYS_fork) return true;
#endif
  return (number == SYS_clone && !(first & CLONE_VM)) || (number == SYS_clone3 && first);
}

// A launcher that is on its way into a container needs to be alone. Its next thread brings ours back.
NOINLINE static void before_system_call(long number, long first, long second, long third) {
  enum { SECCOMP_SET_FILTER = 1, NEEDS_ONE_THREAD = CLONE_NEWUSER | CLONE_THREAD | CLONE_SIGHAND | CLONE_VM };
  // Libraries probe for support by installing a null filter.
  if (number == SYS_seccomp && first <= SECCOMP_SET_FILTER && (third || !first)) before_filter();
  if (number == SYS_prctl && first == PR_SET_SECCOMP && (third || second == 1)) before_filter();
  // Capabilities belong to one thread, and glibc aborts if a setuid then succeeds in some threads only.
  if (number == SYS_prctl && (first == PR_SET_KEEPCAPS || first == PR_SET_SECUREBITS)) stop_background();
  if (number == SYS_exit_group) ending_by_system_call((int)first);
  if (number == SYS_capset) stop_background();
  // A thread that ends behind libc's back may be the program's last.
  if (number == SYS_exit || is_bare_fork(number, first)) stop_background();
  if ((number == SYS_unshare && first & NEEDS_ONE_THREAD) || number == SYS_setns) stop_background();
}

EXPORT int unshare(int flags) {
  static _Atomic(void *) next;
  before_system_call(SYS_unshare, flags, 0, 0);
  return ((__typeof__(unshare) *)os_next_symbol(&next, "unshare"))(flags);
}

EXPORT int setns(int descriptor, int kind) {
  static _Atomic(void *) next;
  before_system_call(SYS_setns, descriptor, kind, 0);
  return ((__typeof__(setns) *)os_next_symbol(&next, "setns"))(descriptor, kind);
}

EXPORT pid_t _Fork(void) {
  static _Atomic(void *) next;
  stop_background();
  return ((__typeof__(_Fork) *)os_next_symbol(&next, "_Fork"))();
}

// Fixed arguments in place of the dots, as for syscall below.
EXPORT int wrapped_clone(void *work, void *stack, int flags, void *a, void *b, void *c,
                         void *d) __asm__("clone");
int wrapped_clone(void *work, void *stack, int flags, void *a, void *b, void *c, void *d) {
  static _Atomic(void *) next;
  before_system_call(SYS_clone, flags, 0, 0);
  return ((__typeof__(wrapped_clone) *)os_next_symbol(&next, "clone"))(work, stack, flags, a, b, c, d);
}

EXPORT int capset(void *header, const void *data) {
  static _Atomic(void *) next;
  before_system_call(SYS_capset, 0, 0, 0);
  return ((__typeof__(capset) *)os_next_symbol(&next, "capset"))(header, data);
}

EXPORT int prctl(int option, ...) {
  static _Atomic(void *) next;
  va_list rest;
  va_start(rest, option);
  long a = va_arg(rest, long), b = va_arg(rest, long), c = va_arg(rest, long), d = va_arg(rest, long);
  va_end(rest);
  before_system_call(SYS_prctl, option, a, b);
  return ((__typeof__(prctl) *)os_next_symbol(&next, "prctl"))(option, a, b, c, d);
}

// Fixed arguments in place of the dots, so that this ends in a tail call: a clone returns on another stack.
EXPORT long wrapped_syscall(long number, long a, long b, long c, long d, long e, long f) __asm__("syscall");
long wrapped_syscall(long number, long a, long b, long c, long d, long e, long f) {
  static _Atomic(void *) next;
  if (unlikely(number != SYS_futex)) before_system_call(number, a, b, c);
  return ((__typeof__(wrapped_syscall) *)os_next_symbol(&next, "syscall"))(number, a, b, c, d, e, f);
}
