// The game loop, and the frame statistics that the game prints when it ends.
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <time.h>

#include "game.h"

enum { LEVELS = 3, FRAMES = LEVELS * FRAMES_PER_LEVEL, TITLE_FRAMES = 10, TILES_PER_FRAME = 3 };
static const double FRAME_MS = 1000.0 / 60;

static double frame_ms[FRAMES];
static uint32_t checksum;
static int kills;

static double now_ms(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

// Each level opens on a title card, and is unloaded in its last frame.
static void play_frame(int frame) {
  int flown = frame % FRAMES_PER_LEVEL - TITLE_FRAMES;
  if (flown < 0) return;
  if (flown == 0) terrain_start_level(frame / FRAMES_PER_LEVEL);
  tile ship = {flown * TILES_PER_FRAME, MAP_ROWS / 4 + abs(flown % MAP_ROWS - MAP_ROWS / 2)};
  terrain_stream(ship);
  battle_update(ship, frame);
  if ((frame + 1) % FRAMES_PER_LEVEL == 0) {
    kills = battle_clear();
    checksum = scramble(checksum + kills, terrain_unload());
  }
}

// A bar is the longest of a few frames, and a full one is a whole 60 Hz frame.
static void print_graph(void) {
  enum { FRAMES_PER_BAR = 5, HEIGHTS = 8 };
  static const char *const bars[HEIGHTS] = {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
  printf("  frames  ");
  for (int first = 0; first < FRAMES; first += FRAMES_PER_BAR) {
    int height = 0;
    for (int frame = first; frame < first + FRAMES_PER_BAR; frame++) {
      while (height < HEIGHTS - 1 && frame_ms[frame] > (height + 1) * FRAME_MS / HEIGHTS) height++;
    }
    fputs(bars[height], stdout);
  }
  puts("");
}

static int longest_first(const void *left, const void *right) {
  double a = *(const double *)left;
  double b = *(const double *)right;
  return (a < b) - (a > b);
}

static void print_statistics(void) {
  enum { WORST_FRAMES = FRAMES * 2 / 100 };
  qsort(frame_ms, FRAMES, sizeof *frame_ms, longest_first);
  double worst_sum = 0;
  for (int i = 0; i < WORST_FRAMES; i++) worst_sum += frame_ms[i];
  printf("  time    median %.2f ms, worst 2%% %.2f ms, worst %.2f ms\n", frame_ms[FRAMES / 2],
         worst_sum / WORST_FRAMES, frame_ms[0]);
  struct rusage usage;
  getrusage(RUSAGE_THREAD, &usage);
  printf("  memory  %ld MiB at most, %ld page faults on the game's thread\n", usage.ru_maxrss / 1024,
         usage.ru_minflt);
  printf("  result  %d raiders shot, checksum %08x\n", kills, checksum);
}

int main(int argc, char **argv) {
  int paced = argc == 1;
  if (!paced && (argc > 2 || strcmp(argv[1], "--unpaced") != 0)) {
    fputs("usage: skyraid [--unpaced]\n", stderr);
    return 2;
  }
  audio_start();
  for (int frame = 0; frame < FRAMES; frame++) {
    double start = now_ms();
    play_frame(frame);
    frame_ms[frame] = now_ms() - start;
    double spare_ms = FRAME_MS - frame_ms[frame];
    if (paced && spare_ms > 0) nanosleep(&(struct timespec){.tv_nsec = (long)(spare_ms * 1e6)}, NULL);
  }
  audio_stop();
  print_graph();
  print_statistics();
  return 0;
}
