// The history of one site's live bytes in 64 points, each the least that it held over some frames. When the
// run outgrows them, the points merge in pairs. Nothing is done for a site until it changes.

#pragma once

#include "capture/format.h"

typedef struct {
  uint64_t points[CAPTURE_TREND_POINTS];
  unsigned filled;
  unsigned shift;  // a point stands for 1 << shift frames
} trend_points;

// All zero is a site that has held nothing.
typedef struct {
  trend_points *history;  // NULL until it has risen twice
  uint64_t first_frame;   // until then, when it last rose from nothing
} site_trend;

// The shift that makes the frame with this index fit.
unsigned trend_shift(uint64_t index);

// The frames up to `index` ended with `before` live, since the last call, and that one with `after`.
void trend_note(site_trend *trend, uint64_t index, uint64_t before, uint64_t after);

// As if the site had held its present bytes from frame 0 on.
void trend_restart(site_trend *trend);
