// Adds up the live blocks by site, and finds out which are lost. Other threads are paused.

#pragma once

#include "capture/format.h"
#include "os/pause.h"
#include "track/scan/scratch.h"

// A site's times are in ticks, and its stack and thread are the tracker's numbers.
typedef struct {
  SCRATCH_ARRAY(capture_site) sites;  // the id of each is its index plus 1
  SCRATCH_ARRAY(capture_held) held;
  capture_size_class *classes;  // CLASS_COUNT of them, or NULL; big blocks are under NO_CLASS
  const char *trouble;          // why nothing is called lost, or NULL
} survey;

// `paused` includes the calling thread.
survey survey_take(const os_paused *paused, scratch *memory);
