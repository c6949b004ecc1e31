// The hidden `poolhall stopwatch`: runs one game under one allocator and measures that game alone.
// A child's peak RSS starts at its parent's, so the game is forked from this small, fresh process.

#include "cli/compare/stopwatch.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "cli/launch.h"
#include "cli/message.h"
#include "cli/preload.h"
#include "cli/program.h"
#include "cli/subcommand.h"
#include "cli/variables.h"

static int readings = -1;
static char *library;
static char **variables;
static gboolean times_frames;

// Gives the reason why timing `program` would not time the allocator that was asked for, or NULL.
static char *refusal_of(const char *program) {
  // A wrapper may have changed user since compare tried the library. What follows a $ is the loader's to
  // expand.
  g_autofree char *known = library ? g_strndup(library, strcspn(library, "$")) : NULL;
  if (known && strchr(known, '/') && access(known, R_OK) != 0)
    return g_strdup_printf("user %u cannot read %s: %s", getuid(), library, g_strerror(errno));
  g_autofree char *cause = NULL;
  if (program_inspect(program, &cause) == PROGRAM_LINKS_RIVAL && library) return NULL;
  return g_steal_pointer(&cause);
}

static double seconds_in(struct timeval time) {
  return (double)time.tv_sec + (double)time.tv_usec / G_USEC_PER_SEC;
}

static void time_game(char **command, stopwatch_reading *reading) {
  enum { BYTES_PER_RSS_UNIT = 1024 };
  variables_set(variables);
  if (library) preload_add(library);
  g_autofree char *frames_folder = times_frames ? frame_figures_ask() : NULL;
  gint64 start = g_get_monotonic_time();
  launch_result result = launch_and_wait(command);
  reading->wall_seconds = (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC;
  reading->cpu_seconds = seconds_in(result.usage.ru_utime) + seconds_in(result.usage.ru_stime);
  reading->peak_rss_bytes = (double)result.usage.ru_maxrss * BYTES_PER_RSS_UNIT;
  reading->faults = (double)(result.usage.ru_minflt + result.usage.ru_majflt);
  reading->status = result.status;
  if (frames_folder) reading->frames = frame_figures_collect(frames_folder);
}

static int stopwatch(char **command, char **settings) {
  (void)settings;
  if (fcntl(readings, F_SETFD, FD_CLOEXEC) != 0)
    fail("the wrapper closed descriptor %d, on which {} reports to compare; let it be inherited", readings);
  stopwatch_reading reading = {0};
  g_autofree char *refusal = refusal_of(command[0]);
  if (refusal) g_strlcpy(reading.refusal, refusal, sizeof reading.refusal);
  if (!refusal) time_game(command, &reading);
  if (write(readings, &reading, sizeof reading) != sizeof reading)
    fail("cannot report to compare: %s", g_strerror(errno));
  if (refusal) return EXIT_FAILURE;
  launch_exit_like(reading.status);
}

const subcommand stopwatch_subcommand = {
    .name = "stopwatch",
    .takes_command = true,
    .flags = (const GOptionEntry[]){{"readings", 0, 0, G_OPTION_ARG_INT, &readings, NULL, "DESCRIPTOR"},
                                    {"preload", 0, 0, G_OPTION_ARG_FILENAME, &library, NULL, "LIB.so"},
                                    {"set", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &variables, NULL, "VAR=VALUE"},
                                    {"frames", 0, 0, G_OPTION_ARG_NONE, &times_frames, NULL, NULL},
                                    G_OPTION_ENTRY_NULL},
    .main = stopwatch,
};
