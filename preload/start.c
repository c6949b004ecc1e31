#include "start.h"

#include <errno.h>
#include <unistd.h>

#include "heap/background.h"
#include "heap/heap.h"
#include "heap/stats.h"
#include "os/message.h"

bool started;
option_values options = OPTION_DEFAULTS;

static void complain_of(const char *variable, const char *expected) {
  if (expected) {
    complain("ignoring %s: expected %s", variable, expected);
  } else {
    complain("ignoring %s: no such option; see poolhall --help", variable);
  }
}

COLD void start_library(void) {
  started = true;
  os_start();
  options_from_environment(os_environment(), &options, complain_of);
  if (options.stats) os_keep_standard_error();
  heap_start(&options, false);
}

// The library is marked to be initialised first, so this runs even before libc's own start.
__attribute__((constructor)) static void at_load(void) {
  ensure_started();
  if (options.background != BACKGROUND_ON) return;
  background_start();
  pthread_atfork(NULL, NULL, background_start);
}

__attribute__((destructor)) static void at_exit(void) {
  if (!options.stats) return;
  complain("the heap of %s (process %d) at exit", program_invocation_short_name, getpid());
  heap_print_stats();
}
