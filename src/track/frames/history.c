#include "track/frames/history.h"

#include <string.h>

#include "capture/activity.h"
#include "track/frames/memory.h"

#define ADD_FIELD(number, kind, name) .name = earlier->name + later->name,

static capture_period joined(const capture_period *earlier, const capture_period *later) {
  capture_period both = {CAPTURE_PERIOD_FIELDS(ADD_FIELD)};
  both.id = earlier->id;
  both.start_ns = earlier->start_ns;
  both.longest_ns = earlier->longest_ns;
  raise_to(&both.longest_ns, later->longest_ns);
  both.live_bytes = later->live_bytes;
  both.resident_bytes = later->resident_bytes;
  return both;
}

// The first period stays alone, as it may be the start-up.
static void thin(frame_history *past) {
  history_state *state = &past->state;
  size_t kept = 1;
  for (size_t index = 1; index < state->period_count; index += 2) {
    const capture_period *pair = &past->periods[index];
    past->periods[kept++] = index + 1 < state->period_count ? joined(pair, pair + 1) : *pair;
  }
  state->period_count = kept;
  state->thinnings++;
}

static void extend_timeline(frame_history *past, const capture_period *frame) {
  history_state *state = &past->state;
  capture_period *last = state->period_count > 1 ? &past->periods[state->period_count - 1] : NULL;
  if (last && !(last->frames >> state->thinnings)) {
    *last = joined(last, frame);
    return;
  }
  past->periods[state->period_count++] = *frame;
  if (state->period_count == PERIODS_MAX) thin(past);
}

// Takes those that did the most beyond their mean so far.
static void keep_sites(whole_frame *kept, uint64_t earlier_frames) {
  best_stacks unusual = {0};
  for (uint32_t link = ledger_first_active(); link != LAST_ACTIVE;) {
    const ledger_site *site = ledger_find(link - 1);
    uint64_t usual = earlier_frames ? ACTIVITY(&site->use) / earlier_frames : 0;
    best_offer(&unusual, link - 1, not_negative((int64_t)(ACTIVITY(site) - usual)));
    link = site->next_active;
  }
  for (size_t index = 0; index < unusual.count; index++)
    kept->sites[index] = ledger_site_in_frame(ledger_find(unusual.stacks[index]), unusual.stacks[index]);
  kept->site_count = unusual.count;
}

static void keep_if_bad(frame_history *past, const capture_period *frame, uint64_t badness) {
  history_state *state = &past->state;
  bool is_full = state->worst_count == WORST_FRAMES_MAX;
  if (badness <= (is_full ? state->badness[state->mildest] : 0)) return;
  size_t place = is_full ? state->mildest : state->worst_count;
  past->worst[place].figures = *frame;
  keep_sites(&past->worst[place], state->count);
  state->badness[place] = badness;
  state->worst_count += !is_full;
  for (size_t index = 0; index < state->worst_count; index++) {
    if (state->badness[index] < state->badness[state->mildest]) state->mildest = index;
  }
}

void history_add(frame_history *past, capture_period *frame, uint64_t budget_ns, bool is_slice) {
  // A game that waits for the screen wavers around its budget without missing a refresh.
  enum { TOLERATED_SHARE = 10 };
  history_state *state = &past->state;
  frame->id = state->count + 1;
  extend_timeline(past, frame);
  keep_if_bad(past, frame, is_slice ? ACTIVITY(frame) : frame->duration_ns);
  frame_times_add(&state->times, frame->duration_ns);
  state->over_budget += frame->duration_ns > budget_ns + budget_ns / TOLERATED_SHARE;
  state->count++;
}

void history_clear(frame_history *past) {
  memset(&past->state, 0, sizeof past->state);
}

void history_restart(frame_history *past, capture_period *frame) {
  for (size_t index = past->state.period_count; index--;) *frame = joined(&past->periods[index], frame);
  frame->id = frame->frames = 1;
  frame->longest_ns = frame->duration_ns;
  past->periods[0] = *frame;
  history_clear(past);
  past->state.count = past->state.period_count = 1;
}
