// `poolhall compare`: runs a command under each allocator in shuffled rounds, and reports the figures.

#include <sys/wait.h>
#include <unistd.h>

#include "cli/compare/metrics.h"
#include "cli/compare/trial.h"
#include "cli/flags.h"
#include "cli/launch.h"
#include "cli/message.h"
#include "cli/preload.h"
#include "cli/report/output.h"
#include "cli/subcommand.h"
#include "cli/system.h"
#include "cli/variables.h"
#include "options/options.h"

#define DEFAULT_ROUNDS 5
enum { FAILURE_LINES_SHOWN = 10 };

static char *good_status_text, *rounds_text;
static int good_status, rounds;
static contender_choices choices;
static char *json_path;
static gboolean shows_output, leaves_frames;

// Gives false for a rival that is not installed. Ends the process if any other is not in charge of malloc.
static bool verify(const contender *who) {
  g_autofree char *name = who->library ? preload_name(who->library) : NULL;
  g_autoptr(trial) probe = trial_run(who, (char *[]){(char *)own_path(), "probe", name, NULL}, false, 0);
  if (probe->stop_signal) launch_exit_like(W_EXITCODE(0, probe->stop_signal));
  if (!probe->failure) return true;
  if (who->is_optional && WEXITSTATUS(probe->total.status) == PROBE_NOT_LOADED) return false;
  say("%s %s, as it failed the test of its malloc (%s):", who->is_optional ? "leaving out" : "cannot compare",
      who->name, probe->failure);
  trial_show(probe->errors, FAILURE_LINES_SHOWN);
  if (!who->is_optional) exit(EXIT_FAILURE);
  return false;
}

static void clear_progress(void) {
  if (isatty(STDERR_FILENO)) fputs("\r\033[K", stderr);
}

// A terminal gets one line that is rewritten for each run; a log gets a line for each round.
static void show_progress(int round, guint turn, const GPtrArray *order) {
  clear_progress();
  if (isatty(STDERR_FILENO)) {
    fprintf(stderr, "round %d of %d, run %u of %u: %s", round, rounds, turn + 1, order->len,
            ((contender *)order->pdata[turn])->name);
  } else if (turn == 0) {
    fprintf(stderr, "round %d of %d\n", round, rounds);
  }
}

static void add_frame_samples(results *all, contender *who, const frame_figures *frames) {
  const char *names[] = {MEASURE_FRAME_MEDIAN, MEASURE_FRAME_LOW, MEASURE_FRAME_WORST, MEASURE_FRAMES};
  double values[] = {frames->median_seconds, frames->low_seconds, frames->worst_seconds, frames->count};
  for (guint index = 0; index < G_N_ELEMENTS(names); index++) {
    char *name = (char *)g_intern_string(names[index]);
    if (!g_ptr_array_find(all->measures, name, NULL)) g_ptr_array_add(all->measures, name);
    contender_add_sample(who, name, values[index]);
  }
}

// Every contender must end its frames alike.
static void share_frame_at(char **settings) {
  for (; *settings; settings++) {
    if (g_str_has_prefix(*settings, OPTION_PREFIX "FRAME_AT=")) variables_set((char *[]){*settings, NULL});
  }
}

// Gives the signal that cut the run short, or 0.
static int measure(results *all, contender *who, int round) {
  g_autoptr(trial) run = trial_run(who, all->command, !leaves_frames, good_status);
  clear_progress();
  if (run->stop_signal) return run->stop_signal;
  if (run->total.frames.count > 0) add_frame_samples(all, who, &run->total.frames);
  who->failure = run->failure ? g_strdup(run->failure) : metrics_collect(run->output, all, who);
  if (who->failure) say("%s failed in round %d: %s", who->name, round, who->failure);
  if (shows_output) {
    fprintf(stderr, "%s, round %d:\n", who->name, round);
    trial_show(run->output, G_MAXUINT);
  }
  if (shows_output || who->failure) trial_show(run->errors, shows_output ? G_MAXUINT : FAILURE_LINES_SHOWN);
  contender_add_sample(who, MEASURE_WALL, run->total.wall_seconds);
  contender_add_sample(who, MEASURE_CPU, run->total.cpu_seconds);
  contender_add_sample(who, MEASURE_RSS, run->total.peak_rss_bytes);
  contender_add_sample(who, MEASURE_FAULTS, run->total.faults);
  return 0;
}

// A run inherits its predecessor's caches and freed huge pages, so a fixed order would favour someone.
static GPtrArray *shuffled_survivors(const GPtrArray *contenders) {
  GPtrArray *order = g_ptr_array_new();
  for (guint index = 0; index < contenders->len; index++) {
    contender *who = contenders->pdata[index];
    if (!who->failure) g_ptr_array_insert(order, g_random_int_range(0, (int)order->len + 1), who);
  }
  return order;
}

// Gives the signal that ended them early, or 0.
static int run_rounds(results *all) {
  for (; all->rounds < rounds && results_baseline(all); all->rounds++) {
    g_autoptr(GPtrArray) order = shuffled_survivors(all->contenders);
    for (guint turn = 0; turn < order->len; turn++) {
      show_progress(all->rounds + 1, turn, order);
      int stop_signal = measure(all, order->pdata[turn], all->rounds + 1);
      if (stop_signal) return stop_signal;
    }
  }
  return 0;
}

// Gives false if the JSON could not be written.
static bool print_results(const results *all) {
  const char *named_call = g_getenv(OPTION_PREFIX "FRAME_AT");
  if (!results_baseline(all)) {
    say("every contender failed; if a good run ends with such an exit status, give it with --accept-status");
  } else if (named_call && !leaves_frames &&
             !g_ptr_array_find(all->measures, g_intern_string(MEASURE_FRAMES), NULL)) {
    say("no frames were timed: no two calls of %s were seen", named_call);
  }
  if (!json_path || !output_is_standard_output(json_path)) {
    results_print_table(all);
    results_print_verdict(all);
  }
  if (!json_path) return true;
  FILE *out = output_open(json_path, false);
  if (!out) return false;
  g_autofree char *json = results_as_json(all);
  fprintf(out, "%s\n", json);
  return output_close(out, json_path);
}

static int compare(char **command, char **settings) {
  rounds = flags_number("--rounds", rounds_text, 1, G_MAXINT, DEFAULT_ROUNDS);
  good_status = flags_number("--accept-status", good_status_text, 0, UINT8_MAX, 0);
  const char *obstacle = json_path ? output_obstacle(json_path, false) : NULL;
  if (obstacle) fail_usage("cannot write %s: %s", json_path, obstacle);
  if (!g_str_equal(command[0], PLACEHOLDER)) launch_require(command[0]);
  variables_drop_wrong();
  share_frame_at(settings);
  choices.poolhall_settings = settings;
  g_autoptr(GPtrArray) contenders = contenders_choose(&choices);
  for (guint index = contenders->len; index-- > 0;) {
    if (!verify(contenders->pdata[index])) g_ptr_array_remove_index(contenders, index);
  }

  g_autoptr(GPtrArray) measures = g_ptr_array_new();
  const char *own[OWN_MEASURE_COUNT] = {MEASURE_WALL, MEASURE_CPU, MEASURE_RSS, MEASURE_FAULTS};
  for (size_t index = 0; index < OWN_MEASURE_COUNT; index++)
    g_ptr_array_add(measures, (char *)g_intern_string(own[index]));
  results all = {.command = command, .contenders = contenders, .measures = measures};
  int stop_signal = run_rounds(&all);
  if (stop_signal && all.rounds) say("stopped in round %d; these are the figures so far", all.rounds + 1);
  bool written = all.rounds && print_results(&all);
  if (stop_signal) launch_exit_like(W_EXITCODE(0, stop_signal));
  g_autoptr(GPtrArray) survivors = shuffled_survivors(contenders);
  return written && survivors->len == contenders->len ? EXIT_SUCCESS : EXIT_FAILURE;
}

static const GOptionEntry flags[] = {
    {"rounds", 0, 0, G_OPTION_ARG_FILENAME, &rounds_text,
     "Run each contender this many times (" G_STRINGIFY(DEFAULT_ROUNDS) " by default)", "N"},
    {"with", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &choices.libraries, "Add an allocator; may be repeated",
     "[NAME=]LIB.so"},
    {"variant", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &choices.variants,
     "Add a contender that is BASE with these variables; may be repeated", "'NAME=BASE VAR=VALUE...'"},
    {"only", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &choices.only, "Run only these contenders", "NAME,..."},
    {"json", 0, 0, G_OPTION_ARG_FILENAME, &json_path,
     "Write the figures as JSON too; - prints them in place of the table", "PATH"},
    {"show-output", 0, 0, G_OPTION_ARG_NONE, &shows_output, "Show what the command printed after each run",
     NULL},
    {"accept-status", 0, 0, G_OPTION_ARG_FILENAME, &good_status_text,
     "Count a run that exits with this status as good, as well as 0", "N"},
    {"no-frames", 0, 0, G_OPTION_ARG_NONE, &leaves_frames,
     "Do not time frames, and so preload nothing but the allocator", NULL},
    G_OPTION_ENTRY_NULL};

const subcommand compare_subcommand = {
    .name = "compare",
    .summary = "Time a command under glibc, poolhall and each installed rival",
    .operands = "-- COMMAND...",
    .details =
        "COMMAND must end by itself. For a game that does not: --accept-status 124 -- timeout 30 ./game\n"
        "The library's options apply to poolhall's runs. If an argument of COMMAND is {}, only the program\n"
        "that COMMAND starts behind it is preloaded and measured. Each line `poolhall-metric NAME VALUE`\n"
        "that COMMAND prints adds a column.",
    .takes_command = true,
    .library_options = FOR_RUN | FOR_COMPARE,
    .flags = flags,
    .main = compare,
};
