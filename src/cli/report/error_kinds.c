#include "cli/report/error_kinds.h"

#include <glib.h>

static const char *const kinds[] = {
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

const char *error_kind_name(uint64_t kind) {
  return kinds[kind < G_N_ELEMENTS(kinds) ? kind : 0];
}

uint64_t error_kind_find(const char *name) {
  uint64_t kind = G_N_ELEMENTS(kinds) - 1;
  while (kind && !g_str_equal(kinds[kind], name)) kind--;
  return kind;
}

const char *error_noticed_name(uint64_t noticed) {
  static const char *const names[] = {
      [CAPTURE_AT_FREE] = "free",   [CAPTURE_AT_REALLOC] = "realloc", [CAPTURE_AT_READ] = "read",
      [CAPTURE_AT_WRITE] = "write", [CAPTURE_AT_SWEEP] = "sweep",     [CAPTURE_AT_EXIT] = "exit",
  };
  return noticed < G_N_ELEMENTS(names) ? names[noticed] : NULL;
}
