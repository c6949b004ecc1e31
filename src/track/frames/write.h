// Writes the records of frames into a capture.

#pragma once

#include "capture/writer.h"
#include "track/stacks/stacks.h"

typedef struct frames_output {
  capture_writer *writer;
  // Gives the id of a site with this stack, and writes one, with these live figures, if there is none yet.
  uint64_t (*refer_to_site)(void *context, stack_id stack, uint64_t live_bytes, uint64_t live_blocks);
  void (*note)(void *context, const char *format, ...) __attribute__((format(printf, 2, 3)));
  void *context;
} frames_output;

// With `glance`, only the latest frames and the leading sites, which takes the game about a millisecond.
void frames_write(const frames_output *out, bool glance);
