// Which signs end frames, the frame times' figures, and a site's trend, each against a plain model.

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#include <cmocka.h>

#include "capture/frame_times.h"
#include "track/frames/memory.h"
#include "track/frames/signs.h"
#include "track/frames/trend.h"

void *frames_memory_take(size_t size) {
  return calloc(1, size);
}

// Each letter is a sign: a capital is a mark, and any other a window.
static unsigned frames_in(const char *signs) {
  sign_judge judge = {0};
  unsigned count = 0;
  for (; *signs; signs++) {
    frame_sign sign = {.subject = (void *)(uintptr_t)*signs,
                       .rank = *signs < 'a' ? RANK_MARK : RANK_PRESENTER};
    sign_verdict verdict = signs_judge(&judge, &sign, 0);
    count = (verdict.is_first ? 0 : count) + verdict.frames;
  }
  return count;
}

static void several_signs_of_one_frame_count_once(void **state) {
  (void)state;
  assert_int_equal(frames_in("abababab"), 4);
  assert_int_equal(frames_in("abbaabab"), 4);
  assert_int_equal(frames_in("aaMaMaaaaM"), 3);
}

static void a_new_window_takes_over_without_losing_a_frame(void **state) {
  (void)state;
  assert_int_equal(frames_in("aabbbbb"), 7);
  assert_int_equal(frames_in("abcbcbcbc"), 5);
  assert_in_range(frames_in("abcccccccccccccccccccccccc"), 8, 26);
}

static int by_value(const void *one, const void *other) {
  return (*(const uint64_t *)one > *(const uint64_t *)other) -
         (*(const uint64_t *)one < *(const uint64_t *)other);
}

static void frame_times_are_within_a_hundredth(void **state) {
  (void)state;
  enum { COUNT = 1000 };
  unsigned seed = 7;
  for (unsigned shift = 0; shift < 24; shift++) {
    frame_times *times = calloc(1, sizeof *times);
    uint64_t all[COUNT];
    for (size_t each = 0; each < COUNT; each++)
      frame_times_add(times, all[each] = (uint64_t)(rand_r(&seed) % 100000) << shift);
    qsort(all, COUNT, sizeof *all, by_value);
    uint64_t low = 0;
    for (size_t each = COUNT - COUNT / 100; each < COUNT; each++) low += all[each] / (COUNT / 100);
    assert_in_range(frame_times_median(times), all[COUNT / 2 - 1] / 100 * 99, all[COUNT / 2 - 1] / 100 * 101);
    assert_in_range(frame_times_low(times), low / 100 * 99, low / 100 * 101);
    assert_int_equal(times->worst_ns, all[COUNT - 1]);
    free(times);
  }
}

static void each_point_of_a_trend_is_the_least_over_its_frames(void **state) {
  (void)state;
  enum { FRAMES_MAX = 5000 };
  for (unsigned round = 1; round <= 200; round++) {
    unsigned seed = round;
    static uint64_t live[FRAMES_MAX];
    size_t count = 2 + (size_t)rand_r(&seed) % (FRAMES_MAX - 2);
    site_trend trend = {0};
    for (size_t frame = 0; frame < count; frame++) {
      uint64_t before = frame ? live[frame - 1] : 0;
      live[frame] = frame < 2 ? frame + 1 : rand_r(&seed) % round ? before : (uint64_t)rand_r(&seed) % 1000;
      if (live[frame] != before || frame == count - 1) trend_note(&trend, frame, before, live[frame]);
    }
    if (!trend.history) abort();
    unsigned shift = trend_shift(count - 1);
    assert_int_equal(trend.history->filled, ((count - 1) >> shift) + 1);
    for (size_t point = 0; point < trend.history->filled; point++) {
      uint64_t least = UINT64_MAX;
      for (size_t frame = point << shift; frame < count && frame >> shift == point; frame++)
        least = live[frame] < least ? live[frame] : least;
      assert_int_equal(trend.history->points[point], least);
    }
    free(trend.history);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(several_signs_of_one_frame_count_once),
      cmocka_unit_test(a_new_window_takes_over_without_losing_a_frame),
      cmocka_unit_test(frame_times_are_within_a_hundredth),
      cmocka_unit_test(each_point_of_a_trend_is_the_least_over_its_frames),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
