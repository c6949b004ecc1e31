#include "relay.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "capture/frame_times.h"
#include "options/options.h"
#include "os/clock.h"
#include "os/files.h"
#include "os/lock.h"
#include "os/os.h"
#include "os/tap.h"

#pragma weak poolhall_frame_sign

enum { NAME_BYTES = 1024 };

// Written at start. A game may overwrite its environment.
static char named_call[NAME_BYTES];
static char times_folder[OS_PATH_BYTES];

static struct stopwatch {
  os_lock lock;
  sign_judge judge;
  frame_times *times;
  uint64_t start_ns;
} stopwatch;

static _Thread_local unsigned presenting;
static _Thread_local bool relaying;

static void time_frames(const frame_sign *sign) {
  uint64_t now_ns = os_steady_ns();
  sign_verdict verdict = signs_judge(&stopwatch.judge, sign, now_ns);
  if (verdict.is_first) {
    char path[OS_PATH_BYTES + sizeof "/18446744073709551615"];
    (void)snprintf(path, sizeof path, "%s/%llu", times_folder, (unsigned long long)now_ns);
    stopwatch.times = os_map_new_file(path, sizeof *stopwatch.times);
  }
  for (unsigned each = 0; stopwatch.times && each < verdict.frames; each++) {
    if (!verdict.is_first)
      frame_times_add(stopwatch.times, stopwatch.judge.ends_ns[each] - stopwatch.start_ns);
    stopwatch.start_ns = stopwatch.judge.ends_ns[each];
  }
}

static void relay(const frame_sign *sign) {
  if (relaying) return;
  relaying = true;
  int saved_errno = errno;
  if (*times_folder) {
    os_lock_take(&stopwatch.lock);
    time_frames(sign);
    os_lock_drop(&stopwatch.lock);
  }
  if (poolhall_frame_sign) poolhall_frame_sign(sign);
  errno = saved_errno;
  relaying = false;
}

uint64_t relay_begin_presenting(void) {
  return presenting++ ? 0 : os_steady_ns();
}

void relay_end_presenting(const char *name, const void *window, uint64_t began_ns) {
  if (--presenting == 0) relay(&(frame_sign){name, window, RANK_PRESENTER, os_steady_ns() - began_ns});
}

static void before_named_call(void) {
  relay(&(frame_sign){.name = named_call, .rank = RANK_NAMED_CALL});
}

void relay_tap_new_modules(void) {
  if (*named_call) os_tap_calls(named_call, before_named_call);
}

static void forget_parent(void) {
  stopwatch = (struct stopwatch){0};
}

// libpoolhall.so or the command has complained already.
static void ignore(const char *variable, const char *expected) {
  (void)variable, (void)expected;
}

__attribute__((constructor)) static void at_load(void) {
  option_values options = OPTION_DEFAULTS;
  options_from_environment(os_environment(), &options, ignore);
  // As typed, it may end in "()" or a carriage return.
  if (options.frame_at) (void)sscanf(options.frame_at, " %1023[^( \t\r\n]", named_call);
  if (poolhall_frame_sign) poolhall_frame_sign(&(frame_sign){.rank = RANK_TIMER});
  if (options.frame_times) {
    (void)snprintf(times_folder, sizeof times_folder, "%s", options.frame_times);
    pthread_atfork(NULL, NULL, forget_parent);
  }
  relay_tap_new_modules();
}
