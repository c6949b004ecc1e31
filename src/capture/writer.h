// Encodes a capture. Safe in a signal handler: it allocates nothing, calls nothing but its sink, and
// needs a few dozen bytes of stack.

#pragma once

#include <string.h>

#include "capture/format.h"

// Takes all of `bytes`, or gives false, after which it is not called again.
typedef bool capture_sink(void *context, const void *bytes, size_t length);

typedef struct {
  capture_sink *sink;
  void *context;
  uint8_t *buffer;
  size_t capacity, used;
  uint32_t checksum;
  bool failed;
} capture_writer;

// Starts a capture. The sink is called each time `buffer`, which holds at least a byte, is full.
void capture_begin(capture_writer *writer, void *buffer, size_t capacity, capture_sink *sink, void *context);

// Declares capture_write_process(writer, const capture_process *), capture_write_site and the rest.
#define CAPTURE_DECLARE_WRITE(number, name, FIELDS) \
  void capture_write_##name(capture_writer *writer, const capture_##name *record);
CAPTURE_FLAT_RECORDS(CAPTURE_DECLARE_WRITE)

// Gives the frame at `index`, counted from the innermost. Called once for each, in order.
typedef capture_frame capture_frame_source(const void *context, size_t index);

void capture_write_stack(capture_writer *writer, const capture_stack *record, size_t frame_count,
                         capture_frame_source *frame_at, const void *context);

// Ends the capture, and gives whether the sink took all of it.
bool capture_end(capture_writer *writer);

static inline capture_text capture_string(const char *string) {
  return (capture_text){string, string ? strlen(string) : 0};
}
