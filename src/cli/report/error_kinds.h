// What reports call each kind of misuse.

#pragma once

#include "capture/error_names.h"

// Gives the kind with this name, or 0.
uint64_t error_kind_find(const char *name);

// "free", "read" and so on, or NULL.
const char *error_noticed_name(uint64_t noticed);

// Whether the stack of discovery says anything about the error, as that of a routine check does not.
static inline bool error_has_culprit(const capture_error *error) {
  return error->stack && error->noticed != CAPTURE_AT_SWEEP && error->noticed != CAPTURE_AT_EXIT;
}

static inline uint64_t error_count(const capture_error *error) {
  return error->count ? error->count : 1;
}
