#include "cli/report/error_kinds.h"

#include <glib.h>

uint64_t error_kind_find(const char *name) {
  uint64_t kind = CAPTURE_LAST_ERROR;
  while (kind && !g_str_equal(error_kind_name(kind), name)) kind--;
  return kind;
}

const char *error_noticed_name(uint64_t noticed) {
  static const char *const names[] = {
      [CAPTURE_AT_FREE] = "free",   [CAPTURE_AT_REALLOC] = "realloc", [CAPTURE_AT_READ] = "read",
      [CAPTURE_AT_WRITE] = "write", [CAPTURE_AT_SWEEP] = "sweep",     [CAPTURE_AT_EXIT] = "exit",
  };
  return noticed < G_N_ELEMENTS(names) ? names[noticed] : NULL;
}
