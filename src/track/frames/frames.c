#include "track/frames/frames.h"

#include <string.h>

#include "os/usage.h"
#include "track/frames/log.h"
#include "track/frames/memory.h"
#include "track/inner_locks.h"
#include "track/wipe_stack.h"

enum { NS_PER_SECOND = 1000000000, NAME_BYTES = 256 };

frame_clock frames;
_Thread_local int frames_until_clock;

// Guarded by FRAMES_LOCK.
static struct {
  frame_history *past;
  sign_judge judge;
  uint64_t budget_ns;
  uint64_t start_ns;  // of the open frame
  uint64_t resident_bytes, resident_ns;
  os_usage process_usage;
  bool stopped, has_presenters;
  bool inherited;  // the records are the parent's; most children run another program before they need any
  char named_call[NAME_BYTES];
} recorder;

static _Thread_local os_usage thread_usage;  // as this thread last ended a frame

void frames_release(void) {
  inner_lock_drop(FRAMES_LOCK);
}

static void disown_parents_frames(void) {
  if (!recorder.inherited) return;
  recorder.inherited = false;
  history_clear(recorder.past);
  ledger_forget_past();
}

static bool is_sliced(void) {
  return recorder.judge.source.rank == RANK_TIMER;
}

static uint64_t ns_per_tick(const run_time *now) {
  return now->elapsed_ns / (now->elapsed_ticks + 1) + 1;
}

// Reading it takes two system calls, which very short frames should not each pay for.
static uint64_t resident_bytes(uint64_t now_ns) {
  enum { STALE_NS = 4000000 };
  if (!recorder.resident_ns || now_ns - recorder.resident_ns >= STALE_NS) {
    recorder.resident_bytes = os_resident_bytes();
    recorder.resident_ns = now_ns;
  }
  return recorder.resident_bytes;
}

static void add_usage(capture_period *frame) {
  os_usage *before = is_sliced() ? &recorder.process_usage : &thread_usage;
  os_usage now = os_usage_of(is_sliced() ? OS_WHOLE_PROCESS : OS_THIS_THREAD);
  frame->faults = not_negative((int64_t)(now.faults - before->faults));
  frame->cpu_ns = not_negative((int64_t)(now.cpu_ns - before->cpu_ns));
  *before = now;
}

// Gives the figures of the open frame, which ends at `end_ns`. Without `booking`, it has no calls.
static capture_period measure(uint64_t end_ns, const run_time *now, bool booking) {
  capture_period frame = ledger_sums();
  frame.frames = 1;
  frame.start_ns = recorder.start_ns;
  frame.duration_ns = frame.longest_ns = not_negative((int64_t)(end_ns - recorder.start_ns));
  frame.slow_ns = frame.slow_ns * ns_per_tick(now) >> CYCLES_PER_TICK_BITS;
  frame.resident_bytes = resident_bytes(now->elapsed_ns);
  if (booking) add_usage(&frame);
  recorder.start_ns += frame.duration_ns;
  return frame;
}

static void finish(const capture_period *frame) {
  ledger_end_frame(frame->id - 1, (uint32_t)(recorder.start_ns / NS_PER_SECOND));
  if (!is_sliced() || frame->allocations || frame->frees) log_frame(frame);
}

static void end_slice(uint64_t end_ns, const run_time *now, bool booking) {
  disown_parents_frames();
  if (booking) journals_book_all();
  capture_period frame = measure(end_ns, now, booking);
  history_add(recorder.past, &frame, recorder.budget_ns, true);
  finish(&frame);
}

// Every block of a frame bears its first tick, which tells exactly whether it dies in that frame.
static void start_new_tick(const run_time *now) {
  uint64_t tick = load_relaxed(&frames.start_tick);
  raise_to(&tick, now->elapsed_ticks);
  store_relaxed(&frames.start_tick, tick + 1);
  store_relaxed(&frozen_tick, tick + 1);
}

// No thread watches the clock. The first allocation after a slice ends it, and any idle ones since.
static void end_due_slices(void) {
  run_time now = origins_run_time();
  for (bool first = true; now.elapsed_ns >= recorder.start_ns + recorder.budget_ns; first = false) {
    if (first) start_new_tick(&now);
    end_slice(recorder.start_ns + recorder.budget_ns, &now, first);
  }
  // The ticks' rate is known only as well as the run is long.
  uint64_t ticks_left = (recorder.start_ns + recorder.budget_ns - now.elapsed_ns) / ns_per_tick(&now);
  store_relaxed(&frames.slice_end_tick,
                now.elapsed_ticks + 1 + (ticks_left < now.elapsed_ticks ? ticks_left : now.elapsed_ticks));
}

NOINLINE void *frames_note_slowly(ledger_event event, void *block) {
  if (!inner_lock_take(FRAMES_LOCK)) return block;
  if (ticks_now() >= load_relaxed(&frames.slice_end_tick)) end_due_slices();
  journal_make_room();
  (void)journal_try_append(event);
  frames_release();
  return wipe_stack(block);
}

// Reading the clock costs as much as the rest of recording. So while allocations come microseconds apart,
// only some read it, and the first few after a pause may count for the slice before.
NOINLINE void *frames_note_by_clock(ledger_event event, void *block) {
  enum { SKIPPED_MAX = 15, SKIPPED_WITHOUT_SLICES = 1000 };
  static _Thread_local uint64_t last_tick;
  static _Thread_local int skipped;
  uint64_t end = load_relaxed(&frames.slice_end_tick);
  uint64_t now = end == UINT64_MAX ? 0 : ticks_now();
  skipped = now - last_tick > 1 ? 0 : skipped < SKIPPED_MAX ? 2 * skipped + 1 : SKIPPED_MAX;
  last_tick = now;
  frames_until_clock = end == UINT64_MAX ? SKIPPED_WITHOUT_SLICES : skipped;
  return now < end && journal_try_append(event) ? block : frames_note_slowly(event, block);
}

static void end_frames(const frame_sign *sign) {
  run_time now = origins_run_time();
  sign_verdict verdict = signs_judge(&recorder.judge, sign, now.elapsed_ns);
  if (!verdict.frames) return;
  disown_parents_frames();
  start_new_tick(&now);
  store_relaxed(&frames.slice_end_tick, UINT64_MAX);
  journals_book_all();
  if (verdict.is_first) log_source(sign->name);
  for (unsigned each = 0; each < verdict.frames; each++) {
    capture_period frame = measure(recorder.judge.ends_ns[each], &now, each == 0);
    frame.present_ns = sign->present_ns;
    if (verdict.is_first) history_restart(recorder.past, &frame);
    if (!verdict.is_first) history_add(recorder.past, &frame, recorder.budget_ns, false);
    finish(&frame);
  }
  if (verdict.is_first) ledger_forget_past();
}

void frames_take_sign(const frame_sign *sign) {
  if (!frames.on || !inner_lock_take(FRAMES_LOCK)) return;
  recorder.has_presenters |= sign->rank == RANK_TIMER;
  if (!recorder.stopped && sign->rank != RANK_TIMER) end_frames(sign);
  frames_release();
}

bool frames_hold(void) {
  if (!frames.on || !inner_lock_take_soon(FRAMES_LOCK)) return false;
  disown_parents_frames();
  if (is_sliced() && !recorder.stopped) end_due_slices();
  return true;
}

void frames_stop(void) {
  if (!frames_hold()) return;
  run_time now = origins_run_time();
  if (is_sliced() && !recorder.stopped) end_slice(now.elapsed_ns, &now, true);
  recorder.stopped = true;
  store_relaxed(&frames.slice_end_tick, UINT64_MAX);
  frames_release();
}

frames_view frames_look(void) {
  bool uncalled = recorder.named_call[0] && recorder.judge.source.rank != RANK_NAMED_CALL;
  return (frames_view){.past = recorder.past,
                       .source = is_sliced() ? "timer" : recorder.judge.source.name,
                       .sliced = is_sliced(),
                       .lacks_presenters = !recorder.has_presenters,
                       .uncalled_name = uncalled ? recorder.named_call : NULL,
                       .budget_ns = recorder.budget_ns,
                       .second = (uint32_t)(origins_run_time().elapsed_ns / NS_PER_SECOND)};
}

void frames_after_fork_in_child(void) {
  if (!frames.on) return;
  journals_after_fork_in_child();
  recorder.process_usage = thread_usage = (os_usage){0};
  if (recorder.stopped) return;
  os_watch_resident_bytes();
  recorder.inherited = true;
  frames_until_clock = 0;
  recorder.judge = (sign_judge){0};
  recorder.start_ns = origins_run_time().elapsed_ns;
  store_relaxed(&frames.slice_end_tick, 0);
}

bool frames_start(const option_values *options) {
  recorder.past = frames_memory_take(sizeof *recorder.past);
  if (!recorder.past || !ledger_start() || !log_start(options)) return false;
  recorder.budget_ns = options->frame_budget;
  if (options->frame_at) strncpy(recorder.named_call, options->frame_at, NAME_BYTES - 1);
  os_watch_resident_bytes();
  frames.spares_big_blocks = !options->leaks;
  frames.on = true;
  return true;
}
