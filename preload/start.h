// Starts the library, at its constructor or its first call, whichever comes first.

#pragma once

#include "options/options.h"
#include "os/base.h"

// Written once, while the process has one thread.
INTERNAL bool started;
INTERNAL bool tracking;
INTERNAL option_values options;

void start_library(void);

ALWAYS_INLINE void ensure_started(void) {
  if (unlikely(!started)) start_library();
}
