// The frame times of the game that this process starts, under whatever allocator.

#pragma once

// All zero for a game that ended no frame after its start-up.
typedef struct {
  double count, median_seconds, low_seconds, worst_seconds;
} frame_figures;

// Call before starting the game. Gives the folder in which its processes leave their times; the caller frees
// it.
char *frame_figures_ask(void);

// Gives the figures of the process with the most frames, and removes the folder.
frame_figures frame_figures_collect(const char *folder);
