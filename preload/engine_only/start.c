// Starts the heap in a program that has linked the engine's allocators and kept its own malloc.

#include "engine/stats.h"
#include "engine/watcher.h"
#include "heap/background.h"
#include "heap/heap.h"

static option_values options = OPTION_DEFAULTS;

// The variables may be meant for a preloaded library, which then complains of them itself.
static void overlook(const char *variable, const char *expected) {
  (void)variable;
  (void)expected;
}

static void start(void) {
  os_start();
  options_from_environment(os_environment(), &options, overlook);
  if (options.stats) stats_keep_peaks();
  heap_start(&options, false);
  if (options.background == BACKGROUND_ON) background_start();
}

void engine_require_heap(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, start);
}

__attribute__((destructor)) static void at_exit(void) {
  if (options.stats) stats_print_at_exit();
}
