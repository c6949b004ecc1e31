// The frames so far, in fixed memory: a timeline that thins as the run goes on, and the worst frames whole.
// Callers hold the frames' lock.

#pragma once

#include "capture/frame_times.h"
#include "track/frames/best.h"
#include "track/frames/ledger.h"

enum { PERIODS_MAX = 16384, WORST_FRAMES_MAX = 256 };

typedef struct {
  capture_period figures;
  size_t site_count;
  capture_frame_site sites[BEST_STACKS_MAX];  // each with a stack as its site
} whole_frame;

typedef struct {
  uint64_t count, over_budget;
  unsigned thinnings;  // a period takes 1 << thinnings frames
  size_t period_count, worst_count;
  size_t mildest;  // among the worst
  uint64_t badness[WORST_FRAMES_MAX];
  frame_times times;
} history_state;

typedef struct {
  history_state state;
  capture_period periods[PERIODS_MAX];
  whole_frame worst[WORST_FRAMES_MAX];
} frame_history;

// Adds the frame that the ledger still holds, and sets its id. A slice is as bad as it is active.
void history_add(frame_history *past, capture_period *frame, uint64_t budget_ns, bool is_slice);

void history_clear(frame_history *past);

// Makes all that has been recorded, and `frame`, into frame 0. Gives that in `frame`.
void history_restart(frame_history *past, capture_period *frame);
