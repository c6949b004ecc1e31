#include "start.h"

#include "ending.h"
#include "engine/stats.h"
#include "engine/watcher.h"
#include "engine_tracking.h"
#include "frame_signs.h"
#include "heap/background.h"
#include "heap/heap.h"
#include "os/message.h"
#include "os/system.h"
#include "signals.h"
#include "tagged.h"
#include "track/check/check.h"
#include "track/check/errors.h"
#include "track/check/forgive.h"
#include "track/stacks/stacks.h"
#include "track/tracker.h"

AT_HAND bool started;
AT_HAND bool tracking;
AT_HAND server served_by;
option_values options = OPTION_DEFAULTS;

static void complain_of(const char *variable, const char *expected) {
  if (expected) {
    complain("ignoring %s: expected %s", variable, expected);
  } else {
    complain("ignoring %s: no such option; see poolhall --help", variable);
  }
}

static void refuse_tool(bool *wanted, const char *variable) {
  if (*wanted) complain("ignoring " OPTION_PREFIX "%s: that tool exists on Linux only", variable);
  *wanted = false;
}

COLD void start_library(void) {
  started = true;
  os_start();
  options_from_environment(os_environment(), &options, complain_of);
  if (!OS_HAS_EVERY_TOOL) {
    refuse_tool(&options.check, "CHECK");
    refuse_tool(&options.frames, "FRAMES");
  }
  if (options.stats) os_keep_standard_error();
  if (options.stats) stats_keep_peaks();
  tracking = (options.leaks || options.check || options.frames) && tracker_start(&options);
  if (tracking) {
    checking = options.check && check_start(&options);
    engine_watcher.guards = checking;
    if (options.frames) frame_signs_start();
    // Under check, the reserve would cost memory and gain nothing.
    if (checking && !options.frames && options.background == BACKGROUND_AUTO)
      options.background = BACKGROUND_OFF;
    engine_watcher.tracker = engine_tracking();
    served_by = checking ? BY_CHECKER : BY_TRACKER;
  } else if (options.forgive && forgive_start(&options)) {
    served_by = BY_FORGIVER;
  }
  engine_watcher.involve_malloc = tagged_involve_malloc;
  heap_start(&options, served_by != BY_HEAP);
  if (tracking || options.stats) ending_watch();
  if (tracking) signals_watch();
}

void engine_require_heap(void) {
  ensure_started();
}

// The library is marked to be initialised first, so this runs even before libc's own start.
__attribute__((constructor)) static void at_load(void) {
  ensure_started();
  if (tracking) stacks_load_unwinder();
  if (options.background != BACKGROUND_ON) return;
  background_start();
  pthread_atfork(NULL, NULL, background_start);
  if (tracking) tracker_note_thread(background_thread());
}
