// A paced game loop: plays one scene, idling between frames, and reports how long the frames took.
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#include "bench.h"
#include "scenes.h"

enum { WARM_UP_FRAMES = 3, TIMED_FRAMES = SCENE_FRAMES - WARM_UP_FRAMES, IDLE_US = 3000 };

static double frame_us[SCENE_FRAMES];
static long frame_faults[SCENE_FRAMES];

static void play(const scene *played) {
  world_prepare();
  played->prepare();
  for (size_t frame = 0; frame < SCENE_FRAMES; frame++) {
    sleep_us(IDLE_US);
    long faults_before = faults_of_this_thread();
    double start = now_us();
    world_play(played->temporaries_per_frame);
    played->play(frame);
    double end = now_us();
    frame_faults[frame] = faults_of_this_thread() - faults_before;
    frame_us[frame] = end - start;
  }
}

static void print_each_frame(void) {
  for (size_t frame = 0; frame < SCENE_FRAMES; frame++) {
    printf("frame %zu %.0f us %ld faults\n", frame, frame_us[frame], frame_faults[frame]);
  }
}

static void print_summary(void) {
  enum { WORST_FRAMES = (TIMED_FRAMES * 2 + 99) / 100 };
  print_metric("median_us", sort_for_median(frame_us + WARM_UP_FRAMES, TIMED_FRAMES));
  double worst_sum = 0;
  for (size_t i = SCENE_FRAMES - WORST_FRAMES; i < SCENE_FRAMES; i++) worst_sum += frame_us[i];
  print_metric("worst2_us", worst_sum / WORST_FRAMES);
  print_metric("worst_us", frame_us[SCENE_FRAMES - 1]);
  long faults = 0;
  for (size_t frame = WARM_UP_FRAMES; frame < SCENE_FRAMES; frame++) faults += frame_faults[frame];
  print_metric("game_faults", (double)faults);
}

static int usage(void) {
  fputs("usage: frames [--no-sleeping-thread] [--each-frame] SCENE\nscenes:", stderr);
  for (size_t i = 0; i < SCENE_COUNT; i++) fprintf(stderr, " %s", scenes[i].name);
  fputs("\n", stderr);
  return 2;
}

static const scene *find_scene(const char *name) {
  for (size_t i = 0; i < SCENE_COUNT; i++) {
    if (strcmp(name, scenes[i].name) == 0) return &scenes[i];
  }
  return NULL;
}

int main(int argc, char **argv) {
  const scene *chosen = NULL;
  bool sleeping_thread = true;
  bool each_frame = false;
  for (int i = 1; i < argc; i++) {
    if (strcmp(argv[i], "--no-sleeping-thread") == 0) {
      sleeping_thread = false;
    } else if (strcmp(argv[i], "--each-frame") == 0) {
      each_frame = true;
    } else {
      chosen = find_scene(argv[i]);
      if (!chosen) break;
    }
  }
  if (!chosen) return usage();

  if (sleeping_thread) start_sleeping_thread();
  play(chosen);
  if (each_frame) print_each_frame();
  print_summary();
  return 0;
}
