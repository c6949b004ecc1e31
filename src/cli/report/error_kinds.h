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

// Whether the stack of discovery is the one to blame, rather than that of the allocation.
static inline bool error_blames_discovery(const capture_error *error) {
  bool is_damage = error->kind == CAPTURE_OVERRUN || error->kind == CAPTURE_UNDERRUN ||
                   error->kind == CAPTURE_USE_AFTER_FREE;
  bool caught_in_the_act = error->noticed == CAPTURE_AT_READ || error->noticed == CAPTURE_AT_WRITE;
  // Whoever frees a damaged block need not be the one who damaged it.
  return error_has_culprit(error) && (!is_damage || caught_in_the_act);
}

static inline uint64_t error_blamed_stack(const capture_error *error) {
  return error_blames_discovery(error) || !error->allocated_stack ? error->stack : error->allocated_stack;
}

static inline uint64_t error_count(const capture_error *error) {
  return error->count ? error->count : 1;
}
