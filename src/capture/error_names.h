// What each kind of error is called, in reports, suppressions and messages.

#pragma once

#include "capture/format.h"

enum { CAPTURE_LAST_ERROR = CAPTURE_WRONG_POOL };

// As in JSON and suppressions: "double-free". A kind from a newer release is "unknown".
static inline const char *error_kind_name(uint64_t kind) {
  // Arrays, since pointers would have to be relocated in every process that loads the library.
  static const char names[CAPTURE_LAST_ERROR + 1][sizeof "use-after-free"] = {
      "unknown",
      [CAPTURE_DOUBLE_FREE] = "double-free",
      [CAPTURE_INTERIOR_FREE] = "interior-free",
      [CAPTURE_WILD_FREE] = "wild-free",
      [CAPTURE_WRONG_SIZE] = "wrong-size",
      [CAPTURE_OVERRUN] = "overrun",
      [CAPTURE_UNDERRUN] = "underrun",
      [CAPTURE_USE_AFTER_FREE] = "use-after-free",
      [CAPTURE_WRONG_POOL] = "wrong-pool",
  };
  return names[kind <= CAPTURE_LAST_ERROR ? kind : 0];
}
