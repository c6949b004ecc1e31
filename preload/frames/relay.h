// libpoolhall-frames.so finds where an unmodified game ends its frames. It is a library of its own so that
// these names exist only while somebody asks for frames, and so that it serves under any allocator.
//
// This file passes each sign on: to libpoolhall.so or, for `poolhall compare`, into a file of frame times.

#pragma once

#include "track/frames/signs.h"

// These go around a call that presents. One inside another is no frame of its own.
uint64_t relay_begin_presenting(void);
void relay_end_presenting(const char *name, const void *window, uint64_t began_ns);

// Looks for calls of the function that --frame-at names, in the modules loaded since the last look.
void relay_tap_new_modules(void);
