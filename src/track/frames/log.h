// A line for each frame as it ends, on standard error or in a file. Callers hold the frames' lock.

#pragma once

#include "capture/format.h"
#include "options/options.h"

// False if there is no memory.
bool log_start(const option_values *options);

void log_frame(const capture_period *frame);

// Says that the count starts again.
void log_source(const char *name);
