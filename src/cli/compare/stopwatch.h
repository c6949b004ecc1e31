// How the hidden subcommands that compare puts in front of a game answer it.

#pragma once

#include <limits.h>

#include "cli/compare/frame_figures.h"

// The stopwatch appends one of these to the descriptor it was given, in a single write.
typedef struct {
  double wall_seconds, cpu_seconds, peak_rss_bytes, faults;
  frame_figures frames;
  int status;              // as from wait
  char refusal[PATH_MAX];  // why the game was not started; empty if it was
} stopwatch_reading;

// The probe's exit status when the loader did not load the library at all.
enum { PROBE_NOT_LOADED = 3 };
