#include "track/frames/trend.h"

#include "track/frames/memory.h"

unsigned trend_shift(uint64_t index) {
  unsigned shift = 0;
  while (index >> shift >= CAPTURE_TREND_POINTS) shift++;
  return shift;
}

static uint64_t lesser(uint64_t one, uint64_t other) {
  return one < other ? one : other;
}

static void fill_up_to(trend_points *history, unsigned end, uint64_t bytes) {
  while (history->filled < end) history->points[history->filled++] = bytes;
}

static void add(trend_points *history, uint64_t index, uint64_t before, uint64_t after) {
  for (; index >> history->shift >= CAPTURE_TREND_POINTS; history->shift++) {
    fill_up_to(history, CAPTURE_TREND_POINTS, before);
    history->filled /= 2;
    for (size_t point = 0; point < history->filled; point++)
      history->points[point] = lesser(history->points[2 * point], history->points[2 * point + 1]);
  }
  unsigned point = (unsigned)(index >> history->shift);
  fill_up_to(history, point, before);
  fill_up_to(history, point + 1, (uint64_t)point << history->shift == index ? after : before);
  history->points[point] = lesser(history->points[point], after);
}

void trend_note(site_trend *trend, uint64_t index, uint64_t before, uint64_t after) {
  if (!trend->history) {
    if (!before) trend->first_frame = index;
    if (after <= before || !((index ^ trend->first_frame) >> trend_shift(index))) return;
    trend->history = frames_memory_take(sizeof *trend->history);
    if (!trend->history) return;
    add(trend->history, trend->first_frame, 0, before);
  }
  add(trend->history, index, before, after);
}

void trend_restart(site_trend *trend) {
  trend->first_frame = 0;
  if (trend->history) trend->history->filled = trend->history->shift = 0;
}
