// Has a wait go on after a tool's signal has ended it with EINTR.

#include <string.h>
#include <time.h>

#include "os/linux/processor.h"
#include "os/linux/signals.h"
#include "os/linux/syscall.h"
#include "os/loader.h"
#include "os/machine.h"
#include "os/os.h"
#include "os/pause.h"
#include "os/probe.h"
#include "os/thread_state.h"

// The kernel does not say how long the call has waited, so the first repeat gets the whole timeout. It reads
// only the lower half of the register; the upper half carries the deadline to any later repeat.
static long timeout_to_go_on(long argument) {
  enum { US_PER_MS = 1000, HALF_BITS = 32 };
  int32_t timeout_ms = (int32_t)argument;
  if (timeout_ms <= 0) return argument;
  uint32_t now_ms = (uint32_t)(os_now_us() / US_PER_MS);
  uint32_t deadline_ms = (uint32_t)((uint64_t)argument >> HALF_BITS);
  if (!deadline_ms) deadline_ms = (now_ms + (uint32_t)timeout_ms) | 1;
  int32_t left_ms = (int32_t)(deadline_ms - now_ms);
  if (left_ms < timeout_ms) timeout_ms = left_ms > 0 ? left_ms : 0;
  return (long)((uint64_t)deadline_ms << HALF_BITS | (uint32_t)timeout_ms);
}

// The same for a relative sleep, whose remainder the kernel does give if there is a place for it.
static void sleep_for_the_rest(linux_call *call) {
  static _Thread_local struct timespec remainder;
  if (call->second & TIMER_ABSTIME) return;
  if (call->fourth) {
    call->third = call->fourth;
  } else {
    call->fourth = (long)&remainder;
  }
}

// Other code than libc's wrappers may go on to use the registers that held the arguments.
static bool may_change_arguments(void *context) {
  os_module libc = os_libc_module();
  return os_interrupted_frame(context).pc - libc.start < libc.end - libc.start;
}

// Gives false if the call cannot go on. Frequent snapshots must not keep a timeout from ever coming.
static bool prepare_repeat(linux_call *call, bool may_change) {
  switch (call->number) {
#ifdef SYS_poll
    case SYS_poll:
      if (may_change) call->third = timeout_to_go_on(call->third);
      return may_change || (int)call->third < 0;
    case SYS_epoll_wait:
#endif
    case SYS_epoll_pwait:
      if (may_change) call->fourth = timeout_to_go_on(call->fourth);
      return may_change || (int)call->fourth < 0;
    case SYS_clock_nanosleep:
      if (may_change) sleep_for_the_rest(call);
      return true;
#ifdef SYS_futex_time64
    case SYS_clock_nanosleep_time64:
    case SYS_futex_time64:
    case SYS_ppoll_time64:
    case SYS_pselect6_time64:
    case SYS_rt_sigtimedwait_time64:
    case SYS__newselect:
#endif
#ifdef SYS_pause
    case SYS_pause:
    case SYS_select:
#endif
    case SYS_futex:
    case SYS_nanosleep:
    case SYS_ppoll:
    case SYS_pselect6:
    case SYS_rt_sigsuspend:
    case SYS_rt_sigtimedwait:
      return true;
    default:
      return false;
  }
}

void os_hide_interruption(void *context) {
  ucontext_t *interrupted = context;
  linux_call call;
  os_forget_readable();
  if (!linux_interrupted_call(&interrupted->uc_mcontext, &call) ||
      !prepare_repeat(&call, may_change_arguments(context))) {
    return;
  }

  // A signal for the program has a right to end the wait.
  uint64_t pending = 0;
  uint64_t blocked;
  SYSCALL(rt_sigpending, &pending, sizeof pending);
  memcpy(&blocked, &interrupted->uc_sigmask, sizeof blocked);
  if (pending & ~blocked & ~linux_signal_bit(OS_TOOL_SIGNAL)) return;
  linux_repeat_call(&interrupted->uc_mcontext, &call);
}
