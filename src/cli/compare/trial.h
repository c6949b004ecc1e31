// One run of a command under one contender.

#pragma once

#include <stdio.h>

#include "cli/compare/contender.h"
#include "cli/compare/stopwatch.h"

#define PLACEHOLDER "{}"

typedef struct {
  stopwatch_reading total;  // of every game that the command started: the sums, and the highest peak
  char *failure;            // NULL if the command and its games all ended well
  FILE *output, *errors;    // what the command wrote, rewound
  bool times_frames;
  int good_status;  // an exit status that is no failure, beside 0
  int stop_signal;  // that asked us to stop meanwhile, and reached the command too; or 0
} trial;

// Runs `command` with no input. The stopwatch takes the place of each {} in it, or else goes in front.
trial *trial_run(const contender *who, char *const *command, bool times_frames, int good_status);

void trial_free(trial *done);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(trial, trial_free)

// Copies a stream, or only its last `lines` lines, to standard error.
void trial_show(FILE *stream, guint lines);
