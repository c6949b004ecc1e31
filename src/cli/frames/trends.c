// Tells growth from a load, a cache that levels off, and the ups and downs of a garbage collector.

#include "cli/frames/play.h"

enum {
  RISES_MIN = 4,
  GROWN_BYTES_MIN = 512,
  SHORTEST_SHARE = 5,  // growth lasts for a fifth of the run at least, and a shut-down for a fifth at most
  SLOWING_MAX = 3,     // a cache's second half adds less than a third of what its first did
};

// Leaves out a final fall to under half, which is the program cleaning up.
static guint points_before_shut_down(const uint64_t *points, guint count) {
  guint end = count;
  while (end > 1 && count - end < count / SHORTEST_SHARE && points[end - 2] >= points[end - 1]) end--;
  return count && points[count - 1] < points[end - 1] / 2 ? end : count;
}

static uint64_t deepest_fall(const uint64_t *points, guint count) {
  uint64_t high = 0;
  uint64_t fall = 0;
  for (guint point = 0; point < count; point++) {
    high = MAX(high, points[point]);
    fall = MAX(fall, high - points[point]);
  }
  return fall;
}

typedef struct {
  guint first, last;  // the points of the first and last rise
  uint64_t bytes;     // added after the first, which may hold a load
} climb;

static bool find_climb(const uint64_t *points, guint count, climb *found) {
  if (count < RISES_MIN) return false;
  uint64_t never_freed[CAPTURE_TREND_POINTS];
  never_freed[count - 1] = points[count - 1];
  for (guint point = count - 1; point--;) never_freed[point] = MIN(points[point], never_freed[point + 1]);
  guint rises = 0;
  guint last_pause = 0;
  *found = (climb){0};
  for (guint point = 0; point < count; point++) {
    if (never_freed[point] <= (point ? never_freed[point - 1] : 0)) continue;
    if (!rises++) found->first = point;
    last_pause = point - found->last;
    found->last = point;
  }
  if (rises < RISES_MIN) return false;
  found->bytes = never_freed[found->last] - never_freed[found->first];
  uint64_t second_half = never_freed[found->last] - never_freed[(found->first + found->last) / 2];
  // An array that doubles pauses twice as long each time.
  bool goes_on = count - 1 - found->last <= 2 * last_pause;
  return goes_on && found->bytes >= GROWN_BYTES_MIN &&
         (found->last - found->first) * SHORTEST_SHARE >= count &&
         second_half >= (found->bytes - second_half) / SLOWING_MAX &&
         second_half > deepest_fall(points, count);
}

// In proportion, where the frame is inside a period or, in a glance, between two.
static double start_of_frame_ns(const GArray *timeline, uint64_t frame) {
  if (!timeline->len) return 0;
  const capture_period *period = (const capture_period *)timeline->data;
  for (guint count = timeline->len; count > 1; count -= count / 2) {
    if (period[count / 2].id - 1 <= frame) period += count / 2;
  }
  bool is_last = period + 1 == (const capture_period *)timeline->data + timeline->len;
  double ns = is_last ? (double)period->duration_ns : (double)period[1].start_ns - (double)period->start_ns;
  uint64_t frames = is_last ? period->frames : period[1].id - period->id;
  return (double)period->start_ns + ns * (double)(frame - (period->id - 1)) / (double)MAX(frames, 1);
}

static void add_if_growing(GArray *growing, const capture *from, const play_findings *play,
                           growing_site *site) {
  climb found;
  if (!find_climb(site->points, points_before_shut_down(site->points, play->trend_points), &found)) return;
  const capture_site_use *use = play->use_by_site[site->held.site];
  uint64_t step = MAX(from->play->trend_frames, 1);
  site->held.size = (amount){use->high_bytes, use->high_blocks};
  site->first_frame = found.first * step;
  site->bytes_per_frame = (double)found.bytes / ((double)(found.last - found.first) * (double)step);
  // A rising site is at its least as a point's first frame ends.
  double ns = start_of_frame_ns(play->timeline, found.last * step + 1) -
              start_of_frame_ns(play->timeline, found.first * step + 1);
  site->bytes_per_second = ns >= 1 ? (double)found.bytes * 1e9 / ns : 0;
  g_array_append_vals(growing, site, 1);
}

static int by_site_and_point(const void *left, const void *right) {
  const capture_trend *one = left;
  const capture_trend *other = right;
  return one->site != other->site ? descending((double)other->site, (double)one->site)
                                  : descending((double)other->point, (double)one->point);
}

static int fastest_first(const void *one, const void *other) {
  return descending(((const growing_site *)one)->bytes_per_frame,
                    ((const growing_site *)other)->bytes_per_frame);
}

GArray *trends_find_growth(const capture *from, const play_findings *play) {
  GArray *growing = g_array_new(FALSE, FALSE, sizeof(growing_site));
  g_autoptr(GArray) sorted = g_array_copy(from->trend_table);
  g_array_sort(sorted, by_site_and_point);
  const capture_trend *all = (const capture_trend *)sorted->data;
  for (guint next = 1; next < sorted->len;) {
    growing_site site = {.held.site = (guint)all[next].site};
    for (; next < sorted->len && all[next].site == site.held.site; next++) {
      for (uint64_t point = all[next].point; point < CAPTURE_TREND_POINTS; point++)
        site.points[point] = all[next].bytes;
    }
    add_if_growing(growing, from, play, &site);
  }
  g_array_sort(growing, fastest_first);
  return growing;
}
