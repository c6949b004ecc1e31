#include "ending.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "capture/format.h"
#include "engine/stats.h"
#include "heap/stats.h"
#include "os/message.h"
#include "os/os.h"
#include "os/signals.h"
#include "os/system.h"
#include "signals.h"
#include "start.h"
#include "track/tracker.h"

static AT_HAND int watched_process;  // written at start, and in the child of a fork

bool ending_is_watched(void) {
  return watched_process && watched_process == os_process_id();
}

static void print_stats_once(void) {
  static _Atomic int printed_for;
  if (atomic_exchange_explicit(&printed_for, watched_process, memory_order_relaxed) == watched_process)
    return;
  complain("the heap of %s (process %d) at exit", OS_PROGRAM_NAME, watched_process);
  heap_print_stats();
  stats_print_at_exit();
}

// Gives whether the exit status should tell of a finding.
static bool report(unsigned ending, int status, const os_thread_state *self) {
  if (options.stats) print_stats_once();
  return tracking && tracker_end(ending, status, self);
}

enum { BY_EXIT, BY_QUICK_EXIT, BY_UNDERSCORE_EXIT, BY_SYSTEM_CALL };

static void end(int status, int manner, uintptr_t live_stack) {
  if (ending_is_watched()) {
    bool pauses_threads = tracking && tracker_will_report();
    // libc cannot go on once threads are paused, perhaps with its locks. Only this is left for it to do.
    if (pauses_threads && manner == BY_EXIT) os_flush_streams();
    os_thread_state self = {0};
    if (pauses_threads) {
      self = manner > BY_QUICK_EXIT ? os_saved_state(live_stack)
                                    : os_state_before(manner == BY_EXIT ? "exit" : "quick_exit", live_stack);
    }
    if (report(CAPTURE_EXITED, status, &self)) status = (int)options.error_exitcode;
    if (pauses_threads) os_exit(status);
  }
  if (manner == BY_UNDERSCORE_EXIT) OS_NEXT(_exit)(status);
}

static void on_normal_exit(void *unused, int status) {
  (void)unused;
  os_call_with_registers_saved(status, BY_EXIT, end);
}

static void on_quick_exit(void *unused, int status) {
  (void)unused;
  os_call_with_registers_saved(status, BY_QUICK_EXIT, end);
}

// Not declared as never returning, so that it ends in a tail call.
OS_WRAPPER void wrapped_exit(int status) {
  os_call_with_registers_saved(status, BY_UNDERSCORE_EXIT, end);
}
OS_WRAP(_exit, wrapped_exit);
OS_WRAP(_Exit, wrapped_exit);

void ending_by_system_call(int status) {
  os_call_with_registers_saved(status, BY_SYSTEM_CALL, end);
}

void ending_by_signal(int number, bool crash, const void *context) {
  if (!ending_is_watched()) return;
  os_thread_state self = os_interrupted_state(context);
  report(crash ? CAPTURE_CRASHED : CAPTURE_SIGNALLED, number, &self);
}

static void report_early(int unused, int also_unused, uintptr_t live_stack) {
  (void)unused;
  (void)also_unused;
  os_thread_state self = os_saved_state(live_stack);
  tracker_end_before_filter(&self);
}

void ending_before_filter(void) {
  if (!tracking || !tracker_will_report() || !ending_is_watched()) return;
  os_call_with_registers_saved(0, 0, report_early);
  signals_unwatch();
}

static void note_process(void) {
  watched_process = os_process_id();
}

void ending_watch(void) {
  note_process();
  pthread_atfork(NULL, NULL, note_process);
  os_at_exit(on_normal_exit, on_quick_exit);
}
