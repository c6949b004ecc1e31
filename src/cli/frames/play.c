#include "cli/frames/play.h"

static int earliest_first(const void *one, const void *other) {
  return -descending((double)((const capture_period *)one)->id, (double)((const capture_period *)other)->id);
}

static int largest_first(const void *one, const void *other) {
  return descending((double)*(const uint64_t *)one, (double)*(const uint64_t *)other);
}

static uint64_t median_per_frame(const capture *from, size_t field_offset) {
  g_autoptr(GArray) values = g_array_new(FALSE, FALSE, sizeof(uint64_t));
  for (guint index = 1; index < from->period_table->len; index++) {
    const capture_period *period = period_at(from, index);
    uint64_t value = G_STRUCT_MEMBER(uint64_t, period, field_offset) / MAX(period->frames, 1);
    if (!period_is_start_up(from, period)) g_array_append_val(values, value);
  }
  g_array_sort(values, largest_first);
  return values->len ? g_array_index(values, uint64_t, values->len / 2) : 0;
}

#define MEDIAN_FIELD(number, kind, name) .name = median_per_frame(from, offsetof(capture_period, name)),

static void read_timeline(play_findings *play, const capture *from) {
  play->timeline = g_array_remove_index(g_array_copy(from->period_table), 0);
  g_array_sort(play->timeline, earliest_first);
  play->ordinary = (capture_period){CAPTURE_PERIOD_FIELDS(MEDIAN_FIELD)};
  play->ordinary.duration_ns = from->play->median_ns;
  for (guint index = 1; index < from->period_table->len; index++) {
    const capture_period *period = period_at(from, index);
    if (period_is_start_up(from, period)) continue;
    play->played_frames += period->frames;
    play->played_ns += period->duration_ns;
  }
}

static int busiest_first(const void *one, const void *other) {
  return descending((double)(*(const capture_site_use *const *)one)->allocations,
                    (double)(*(const capture_site_use *const *)other)->allocations);
}

// A site is worth changing if it is called often, frame after frame, and reuses its blocks.
static bool is_busy(const play_findings *play, const capture_site_use *use) {
  enum { FRAMES_MIN = 8, CALLS_PER_FRAME_MIN = 8, REUSES_MIN = 4 };
  return use->frames >= FRAMES_MIN && use->allocations / CALLS_PER_FRAME_MIN >= play->played_frames &&
         use->peak_blocks <= use->allocations / REUSES_MIN;
}

static void find_advice(play_findings *play, const capture *from) {
  play->short_lived = g_ptr_array_new();
  play->single_sized = g_ptr_array_new();
  for (guint index = 1; index < from->site_use_table->len; index++) {
    const capture_site_use *use = site_use_at(from, index);
    if (!is_busy(play, use)) continue;
    // The end of a slice is no moment at which the game could reset an allocator.
    if (!use->kept_blocks && !from->play->sliced) {
      g_ptr_array_add(play->short_lived, (void *)use);
    } else if (use->only_size) {
      g_ptr_array_add(play->single_sized, (void *)use);
    }
  }
  g_ptr_array_sort(play->short_lived, busiest_first);
  g_ptr_array_sort(play->single_sized, busiest_first);
}

play_findings *play_findings_new(const capture *from) {
  play_findings *play = g_new0(play_findings, 1);
  play->use_by_site = g_new(const capture_site_use *, from->site_table->len);
  for (guint site = 0; site < from->site_table->len; site++) play->use_by_site[site] = site_use_at(from, 0);
  for (guint index = 1; index < from->site_use_table->len; index++)
    play->use_by_site[site_use_at(from, index)->site] = site_use_at(from, index);
  play->trend_points = (guint)MIN(from->play->count / MAX(from->play->trend_frames, 1), CAPTURE_TREND_POINTS);
  read_timeline(play, from);
  find_advice(play, from);
  play->hitches = hitches_find(from, play);
  play->growing = trends_find_growth(from, play);
  return play;
}

void play_findings_free(play_findings *unwanted) {
  g_array_unref(unwanted->timeline);
  g_array_unref(unwanted->hitches);
  g_array_unref(unwanted->growing);
  g_ptr_array_unref(unwanted->short_lived);
  g_ptr_array_unref(unwanted->single_sized);
  g_free((void *)unwanted->use_by_site);
  g_free(unwanted);
}
