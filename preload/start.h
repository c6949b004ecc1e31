// Starts the library, at its constructor or its first call, whichever comes first.

#pragma once

#include "options/options.h"
#include "os/base.h"

// Who answers the malloc family.
typedef enum { BY_HEAP, BY_TRACKER, BY_CHECKER, BY_FORGIVER } server;

// Written once, while the process has one thread.
INTERNAL bool started;
INTERNAL bool tracking;
INTERNAL server served_by;
INTERNAL option_values options;

void start_library(void);

ALWAYS_INLINE void ensure_started(void) {
  if (unlikely(!started)) start_library();
}
