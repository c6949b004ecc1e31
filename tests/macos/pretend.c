// Answers for a running macOS, so that its command can be tested on Linux. A file is protected if it lies in
// a folder named System, and the shared cache is empty.

#include <string.h>

#include "cli/darwin/system.h"

bool is_protected_by_sip(const char *path) {
  return strstr(path, "/System/");
}

const char *symbol_in_shared_cache(const uint8_t *uuid, uint64_t address) {
  (void)uuid, (void)address;
  return NULL;
}

// The command keeps its tables until it ends.
const char *__asan_default_options(void) {
  return "detect_leaks=0";
}
