#include "track/frames/write.h"

#include <string.h>

#include "track/frames/frames.h"
#include "track/frames/memory.h"

enum { GLANCED_PERIODS = 256, RISES_MIN = 4 };

typedef struct {
  const frames_output *out;
  frames_view view;
  bool glance;
  scratch memory;
  key_numbers written;  // stacks
} job;

// Brought up to the last frame.
static trend_points points_of(const job *self, const ledger_site *site) {
  trend_points points = *site->trend.history;
  uint64_t live = not_negative(site->live_bytes);
  trend_note(&(site_trend){.history = &points}, self->view.past->state.count - 1, live, live);
  return points;
}

static bool keeps_rising(const job *self, const ledger_site *site) {
  if (!site->trend.history) return false;
  trend_points history = points_of(self, site);
  uint64_t high = 0;
  unsigned rises = 0;
  for (unsigned point = 0; point < history.filled; point++) {
    rises += history.points[point] > high;
    raise_to(&high, history.points[point]);
  }
  return rises >= RISES_MIN;
}

static void write_trend(const job *self, const ledger_site *site, uint64_t id) {
  trend_points history = points_of(self, site);
  for (unsigned point = 0; point < history.filled; point++) {
    if (history.points[point] != (point ? history.points[point - 1] : 0))
      capture_write_trend(self->out->writer, &(capture_trend){id, point, history.points[point]});
  }
}

static void write_use(const job *self, const ledger_site *site, uint64_t id) {
  const site_totals *use = &site->use;
  capture_write_site_use(
      self->out->writer,
      &(capture_site_use){.site = id,
                          .allocations = use->allocations,
                          .allocated_bytes = use->allocated_bytes,
                          .frees = use->frees,
                          .kept_blocks = use->kept_blocks,
                          .frames = use->frames,
                          .only_size = site->only_size == MIXED_SIZES ? 0 : site->only_size,
                          .peak_blocks = use->peak_blocks,
                          .peak_frame_bytes = use->peak_frame_bytes,
                          .high_bytes = use->high_bytes,
                          .high_blocks = use->high_blocks,
                          .recent_allocations = ledger_recent_allocations(site, self->view.second)});
}

// Gives the site's id, and the first time writes its use and its trend.
static uint64_t refer_to(job *self, stack_id stack) {
  const ledger_site *site = ledger_find(stack);
  // Outside a glance, what is live is the survey's to say.
  uint64_t id =
      self->out->refer_to_site(self->out->context, stack, self->glance ? not_negative(site->live_bytes) : 0,
                               self->glance ? not_negative(site->live_blocks) : 0);
  uint32_t count_before = self->written.count;
  if (key_number(&self->memory, &self->written, stack) <= count_before) return id;
  write_use(self, site, id);
  if (keeps_rising(self, site)) write_trend(self, site, id);
  return id;
}

#define COPY_FIELD(number, kind, name) .name = frame->figures.name,

static void write_worst(job *self, const whole_frame *frame) {
  capture_write_worst_frame(self->out->writer, &(capture_worst_frame){CAPTURE_PERIOD_FIELDS(COPY_FIELD)});
  for (size_t index = 0; index < frame->site_count; index++) {
    capture_frame_site did = frame->sites[index];
    did.worst_frame = frame->figures.id;
    did.site = refer_to(self, (stack_id)did.site);
    capture_write_frame_site(self->out->writer, &did);
  }
}

static void write_notable_sites(job *self) {
  uint64_t count = self->view.past->state.count;
  for (stack_id stack = 0; stack < stacks_count(); stack++) {
    const ledger_site *site = ledger_find(stack);
    if (site && (site->use.allocations > count / 2 || keeps_rising(self, site))) refer_to(self, stack);
  }
}

static void write_leading_sites(job *self) {
  enum { LARGEST, BUSIEST, RISING, RANKINGS };
  best_stacks leaders[RANKINGS] = {0};
  for (stack_id stack = 0; stack < stacks_count(); stack++) {
    const ledger_site *site = ledger_find(stack);
    if (!site) continue;
    best_offer(&leaders[LARGEST], stack, not_negative(site->live_bytes));
    best_offer(&leaders[BUSIEST], stack, ledger_recent_allocations(site, self->view.second));
    const trend_points *history = site->trend.history;
    if (history && history->filled > CAPTURE_TREND_POINTS / 4) {
      int64_t earlier = (int64_t)history->points[history->filled * 3 / 4];
      best_offer(&leaders[RISING], stack, not_negative(site->live_bytes - earlier));
    }
  }
  for (const best_stacks *best = leaders; best < leaders + RANKINGS; best++) {
    for (size_t index = 0; index < best->count; index++) refer_to(self, best->stacks[index]);
  }
}

// Of the earlier ones, a glance has only enough to tell when each point of a trend was.
static void write_periods(capture_writer *writer, const frame_history *past, bool glance) {
  size_t count = past->state.period_count;
  size_t latest = glance ? excess(count, GLANCED_PERIODS) : 0;
  size_t stride = latest / GLANCED_PERIODS + 1;
  for (size_t index = 0; index < count; index++) {
    if (index >= latest || index <= 1 || index % stride == 0)
      capture_write_period(writer, &past->periods[index]);
  }
}

static void write_play(const job *self) {
  const frames_view *view = &self->view;
  const history_state *state = &view->past->state;
  capture_write_play(
      self->out->writer,
      &(capture_play){.source = capture_string(view->source),
                      .sliced = view->sliced,
                      .count = state->count,
                      .budget_ns = view->budget_ns,
                      .over_budget = state->over_budget,
                      .median_ns = frame_times_median(&state->times),
                      .low_ns = frame_times_low(&state->times),
                      .worst_ns = state->times.worst_ns,
                      .trend_frames = (uint64_t)1 << trend_shift(state->count - !!state->count)});
}

static void write_notes(const frames_output *out, const frames_view *view) {
  if (view->lacks_presenters) {
    if (view->sliced)
      out->note(out->context, "frames cannot be found without libpoolhall-frames.so in LD_PRELOAD too");
  } else if (view->uncalled_name) {
    out->note(out->context, "no call of %s was seen; it must be a call from one module into a shared library",
              view->uncalled_name);
  }
  if (frames_memory_ran_out()) out->note(out->context, "memory ran out, so the frames' figures are too low");
}

void frames_write(const frames_output *out, bool glance) {
  job self = {.out = out, .view = frames_look(), .glance = glance};
  const frame_history *past = self.view.past;
  write_play(&self);
  write_notes(out, &self.view);
  write_periods(out->writer, past, glance);
  for (size_t index = 0; !glance && index < past->state.worst_count; index++)
    write_worst(&self, &past->worst[index]);
  if (past->state.count) (glance ? write_leading_sites : write_notable_sites)(&self);
  scratch_release(&self.memory);
}
