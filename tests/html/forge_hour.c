// Writes to standard output the sample capture with an hour of play added, thinned as the recorder does it.
// Frame 100,000 takes 250 ms because of game+0x1300; 255 others are a little slow because of game+0x1100.

#include <stdio.h>

#include "report/sample.h"

enum { FRAMES = 216000, FRAMES_PER_PERIOD = 16, HITCH = 100000, SLOW_EVERY = 840, SLOW_FRAMES = 255 };
enum { SLOW_SITE = 10, HITCH_SITE = 30, GROWING_SITE = 60, POOL_SITE = 40 };
enum { US = 1000, MS = 1000 * US, MIB = 1 << 20 };

static bool to_stdout(void *context, const void *bytes, size_t length) {
  (void)context;
  return fwrite(bytes, 1, length, stdout) == length;
}

static bool is_slow(uint64_t frame) {
  return frame % SLOW_EVERY == SLOW_EVERY / 2 && frame / SLOW_EVERY < SLOW_FRAMES;
}

static uint64_t duration_of(uint64_t frame) {
  if (frame == HITCH) return 250ULL * MS;
  return is_slow(frame) ? 30ULL * MS + frame : 16ULL * MS + frame * 7919 % 600 * US;
}

static void write_worst(capture_writer *writer, uint64_t frame, uint64_t start_ns) {
  uint64_t calls = frame == HITCH ? 900000 : 90000;
  capture_write_worst_frame(
      writer, &(capture_worst_frame){frame + 1, 1, start_ns, duration_of(frame), duration_of(frame), calls,
                                     calls * 64, .cpu_ns = duration_of(frame)});
  capture_write_frame_site(writer, &(capture_frame_site){frame + 1, frame == HITCH ? HITCH_SITE : SLOW_SITE,
                                                         calls, .allocated_bytes = calls * 64});
}

static void write_frames_played(capture_writer *writer) {
  uint64_t now_ns = 0;
  for (uint64_t first = 0; first < FRAMES; first += FRAMES_PER_PERIOD) {
    capture_period period = {first + 1,
                             FRAMES_PER_PERIOD,
                             now_ns,
                             .allocations = 1600,
                             .frees = 1500,
                             .live_bytes = 40ULL * MIB + first * 500,
                             .resident_bytes = 90ULL * MIB + first / 9000 * 5 * MIB};
    for (uint64_t frame = first; frame < first + FRAMES_PER_PERIOD; now_ns += duration_of(frame++)) {
      if (frame == HITCH || is_slow(frame)) write_worst(writer, frame, now_ns);
      if (duration_of(frame) > period.longest_ns) period.longest_ns = duration_of(frame);
    }
    period.duration_ns = now_ns - period.start_ns;
    capture_write_period(writer, &period);
  }
}

int main(void) {
  char buffer[4096];
  capture_writer writer;
  capture_begin(&writer, buffer, sizeof buffer, to_stdout, NULL);
  write_sample_records(&writer, 0);
  capture_write_play(
      &writer, &(capture_play){capture_string("SDL_GL_SwapWindow"), 0, FRAMES, 16670000, SLOW_FRAMES + 1,
                               16300000, 19000000, duration_of(HITCH), FRAMES / CAPTURE_TREND_POINTS});
  write_frames_played(&writer);
  for (uint64_t point = 0; point < CAPTURE_TREND_POINTS; point++)
    capture_write_trend(&writer, &(capture_trend){GROWING_SITE, point, (point + 1) * MIB});
  capture_write_site_use(&writer, &(capture_site_use){GROWING_SITE, FRAMES, .frames = FRAMES,
                                                      .high_bytes = 65ULL * MIB, .high_blocks = FRAMES});
  capture_write_site_use(
      &writer, &(capture_site_use){POOL_SITE, 50ULL * FRAMES, 5000ULL * FRAMES, 50ULL * FRAMES, FRAMES,
                                   FRAMES, .only_size = 100, .peak_blocks = 777});
  return !capture_end(&writer);
}
