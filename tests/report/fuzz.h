// Puts arbitrary records through the reader and every format. `make fuzz-capture` drives it with libFuzzer,
// and the unit test with seeded mutations.

#pragma once

#include "cli/report/capture.h"

// Wraps records in a right magic, version, checksum and end mark, so that the reader looks inside.
GBytes *sealed(const void *records, size_t length);

// Gives whether the reader took them.
bool read_and_render(const void *records, size_t length);
