#include "track/tracker.h"

#include <errno.h>
#include <stdio.h>

#include "capture/snapshot.h"
#include "heap/mapping.h"
#include "heap/tool.h"
#include "os/lock.h"
#include "os/message.h"
#include "os/os.h"
#include "os/probe.h"
#include "os/signals.h"
#include "track/birth.h"
#include "track/deliver.h"
#include "track/frames/frames.h"
#include "track/inner_locks.h"
#include "track/origin.h"
#include "track/scan/roots.h"
#include "track/signal_stacks.h"

// A capture may be asked of a fiber, or of a thread whose stack has overflowed.
#define CAPTURE_STACK_BYTES (256 * KIB)

static struct {
  os_lock lock;  // held through each capture
  char *stack;
  void *mark;
  int process, forked_from;  // ids; a parent may have ended by the time of the report
  _Atomic bool finished;
} tracker;

typedef struct {
  occasion why;
  os_thread_state self;
  uint32_t snapshot_number;
  bool found;  // an answer
} request;

static os_paused pause_others(request *asked) {
  os_paused paused = os_pause_threads();
  asked->why.forked_from = tracker.forked_from;
  asked->self.next = paused.threads;
  paused.threads = &asked->self;
  return paused;
}

static void take_last_capture(void *argument) {
  request *asked = argument;
  os_allow_more_files();
  frames_stop();
  bool held = frames_hold();
  os_paused paused = pause_others(asked);
  asked->found = deliver_capture(&asked->why, &paused);
  if (held) frames_release();
}

static void take_snapshot(void *argument) {
  request *asked = argument;
  char path[sizeof SNAPSHOT_FOLDER "/" SNAPSHOT_NAME "4294967295"];
  (void)snprintf(path, sizeof path, SNAPSHOT_FOLDER "/" SNAPSHOT_NAME, asked->snapshot_number);
  if (frames.on && !frames_hold()) return;
  os_file file = os_claim_private(path);
  if (file >= 0) {
    asked->why.glance = frames.on && asked->snapshot_number & SNAPSHOT_GLANCE;
    os_paused paused = asked->why.glance ? (os_paused){0} : pause_others(asked);
    describe_process(file, &asked->why, &paused);
    os_close(file);
    if (!asked->why.glance) os_resume_threads();
  }
  if (frames.on) frames_release();
}

// Call with the lock.
static void capture(void (*take)(void *), request *asked) {
  int saved_errno = errno;
  if (tracker_will_report()) os_call_on_stack(take, asked, tracker.stack + CAPTURE_STACK_BYTES);
  errno = saved_errno;
}

static void on_snapshot_request(uint32_t number, const os_thread_state *interrupted) {
  if (!os_lock_try(&tracker.lock)) return;
  capture(take_snapshot, &(request){{.ending = CAPTURE_SNAPSHOT}, *interrupted, number, false});
  os_lock_drop(&tracker.lock);
}

// The lock is never dropped: a second thread that ends the process waits here for the first to do it.
bool tracker_end(unsigned ending, int status, const os_thread_state *self) {
  request asked = {.why = {.ending = ending, .status = status}, .self = *self};
  os_hold_signals();
  os_lock_take(&tracker.lock);
  capture(take_last_capture, &asked);
  return asked.found;
}

void tracker_end_before_filter(const os_thread_state *self) {
  request asked = {.why = {.ending = CAPTURE_SNAPSHOT,
                           .note = "this report was made when the process began to filter its system calls, "
                                   "since a later one could have killed it"},
                   .self = *self};
  uint64_t blocked = os_hold_signals();
  os_lock_take(&tracker.lock);
  capture(take_last_capture, &asked);
  if (tracker_will_report() && tracker.mark) os_unmap(tracker.mark, os_page_size());
  store_relaxed(&tracker.finished, true);
  os_resume_threads();
  os_lock_drop(&tracker.lock);
  os_restore_signals(blocked);
}

void tracker_inspect(void (*work)(void *), void *argument) {
  int saved_errno = errno;
  uint64_t blocked = os_hold_signals();
  os_lock_take(&tracker.lock);
  if (tracker_will_report()) {
    os_pause_threads();
    os_attempt(work, argument);
    os_resume_threads();
  }
  os_lock_drop(&tracker.lock);
  os_restore_signals(blocked);
  errno = saved_errno;
}

bool tracker_is_suppressed(const folded_error *error) {
  if (!tracker_will_report()) return false;
  int saved_errno = errno;
  uint64_t blocked = os_hold_signals();
  os_lock_take(&tracker.lock);
  bool suppressed = deliver_for_judgement(error, tracker.stack + CAPTURE_STACK_BYTES);
  os_lock_drop(&tracker.lock);
  os_restore_signals(blocked);
  errno = saved_errno;
  return suppressed;
}

bool tracker_will_report(void) {
  return !load_relaxed(&tracker.finished);
}

void tracker_note_thread(uintptr_t handle) {
  if (!tracker_will_report()) return;
  roots_note_thread(handle);
  os_listen(on_snapshot_request);
}

static void after_fork_in_child(void) {
  tracker.forked_from = tracker.process;
  tracker.process = os_process_id();
  store_relaxed(&tracker.lock.state, LOCK_FREE);
  os_forget_pause();
  origins_after_fork_in_child();
  errors_after_fork_in_child();
  frames_after_fork_in_child();
  roots_start_with_this_thread();
}

bool tracker_start(const option_values *options) {
  unsigned depth = options->stack_depth;
  if (depth < 1 || depth > STACK_DEPTH_LIMIT) {
    depth = depth ? STACK_DEPTH_LIMIT : 1;
    complain("the stack depth is from 1 to %d; using %u", STACK_DEPTH_LIMIT, depth);
  }
  tracker.stack = os_map_sparse(CAPTURE_STACK_BYTES);
  if (!tracker.stack || !stacks_start(depth, options->stack_verify) || !origins_start() ||
      !birth_note(options->spool)) {
    complain("tracking could not start; going on without");
    return false;
  }
  tracker.process = os_process_id();
  roots_start_with_this_thread();
  roots_leave_out(tracker.stack, CAPTURE_STACK_BYTES);
  mapping_use_fresh_addresses();
  signal_stacks_attach();
  heap_tool_fork = (tool_fork_handlers){inner_locks_before_fork, after_fork_in_child, inner_locks_after_fork};
  os_listen(on_snapshot_request);
  tracker.mark = os_show_name(SNAPSHOT_MARK);
  return true;
}
