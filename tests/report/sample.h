// A capture with a record of every type and a value in every field, in modules that exist nowhere.

#pragma once

#include "capture/writer.h"

// `growth` is added to the reachable site, for a second capture to compare with.
void write_sample_records(capture_writer *writer, uint64_t growth);

void write_frames(capture_writer *writer, capture_stack stack, const capture_frame *frames, size_t count);
