// Runs a command once with the stopwatch in it, and gathers what came back. All of it goes through
// files in memory: we stay asleep during the run, and a daemon that the command leaves cannot hold us up.

#include "cli/compare/trial.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/launch.h"
#include "cli/message.h"
#include "cli/preload.h"
#include "cli/system.h"

// Above the descriptors that shell scripts redirect for themselves.
enum { FIRST_READINGS_DESCRIPTOR = 100 };

static FILE *new_scratch_file(void) {
  FILE *file = fdopen(memfd_create("poolhall", MFD_CLOEXEC), "a+");
  if (!file) fail("cannot make a temporary file: %s", g_strerror(errno));
  return file;
}

static void add_stopwatch(GPtrArray *words, const contender *who, int readings, bool times_frames) {
  g_ptr_array_add(words, g_strdup(own_path()));
  g_ptr_array_add(words, g_strdup("stopwatch"));
  g_ptr_array_add(words, g_strdup_printf("--readings=%d", readings));
  if (times_frames) g_ptr_array_add(words, g_strdup("--frames"));
  if (who->library) {
    g_autofree char *name = preload_name(who->library);
    g_ptr_array_add(words, g_strconcat("--preload=", name, NULL));
  }
  for (char **each = who->variables; *each; each++)
    g_ptr_array_add(words, g_strconcat("--set=", *each, NULL));
  g_ptr_array_add(words, g_strdup("--"));
}

static int run_with_stopwatch(const contender *who, char *const *command, FILE *readings, trial *run) {
  // A descriptor, unlike a path, still serves after a wrapper changes user or mounts.
  int inherited = fcntl(fileno(readings), F_DUPFD, FIRST_READINGS_DESCRIPTOR);
  int input = open("/dev/null", O_RDONLY | O_CLOEXEC);
  if (inherited < 0 || input < 0) fail("cannot open the command's files: %s", g_strerror(errno));
  g_autoptr(GPtrArray) words = g_ptr_array_new_null_terminated(0, g_free, TRUE);
  if (!g_strv_contains((const char *const *)command, PLACEHOLDER))
    add_stopwatch(words, who, inherited, run->times_frames);
  for (; *command; command++) {
    if (strcmp(*command, PLACEHOLDER) == 0) {
      add_stopwatch(words, who, inherited, run->times_frames);
    } else {
      g_ptr_array_add(words, g_strdup(*command));
    }
  }
  launch_result result =
      launch_redirected((char **)words->pdata, (int[]){input, fileno(run->output), fileno(run->errors)});
  run->stop_signal = result.signal_received;
  close(input);
  close(inherited);
  return result.status;
}

static char *failure_of(const trial *run, int status) {
  if (WIFSIGNALED(status))
    return g_strdup_printf("killed by signal %d (%s)", WTERMSIG(status), g_strsignal(WTERMSIG(status)));
  int code = WEXITSTATUS(status);
  return code && code != run->good_status ? g_strdup_printf("exit status %d", code) : NULL;
}

static void add_reading(trial *run, const stopwatch_reading *reading) {
  run->total.wall_seconds += reading->wall_seconds;
  run->total.cpu_seconds += reading->cpu_seconds;
  run->total.faults += reading->faults;
  run->total.peak_rss_bytes = MAX(run->total.peak_rss_bytes, reading->peak_rss_bytes);
  if (reading->frames.count > run->total.frames.count) run->total.frames = reading->frames;
  if (run->failure) return;
  run->total.status = reading->status;
  run->failure = reading->refusal[0] ? g_strndup(reading->refusal, sizeof reading->refusal)
                                     : failure_of(run, reading->status);
}

trial *trial_run(const contender *who, char *const *command, bool times_frames, int good_status) {
  trial *run = g_new0(trial, 1);
  run->times_frames = times_frames;
  run->good_status = good_status;
  run->output = new_scratch_file();
  run->errors = new_scratch_file();
  FILE *readings = new_scratch_file();
  int status = run_with_stopwatch(who, command, readings, run);
  rewind(run->output);
  rewind(run->errors);
  rewind(readings);
  size_t games = 0;
  for (stopwatch_reading reading; fread(&reading, sizeof reading, 1, readings) == 1; games++)
    add_reading(run, &reading);
  fclose(readings);
  if (!run->failure) run->failure = failure_of(run, status);
  if (!run->failure && games == 0)
    run->failure =
        g_strdup("the command ran nothing to its end behind " PLACEHOLDER ", so nothing was measured");
  return run;
}

void trial_free(trial *done) {
  fclose(done->output);
  fclose(done->errors);
  g_free(done->failure);
  g_free(done);
}

void trial_show(FILE *stream, guint lines) {
  g_autofree char *line = NULL;
  size_t room = 0;
  size_t left = 0;
  rewind(stream);
  while (getline(&line, &room, stream) >= 0) left++;
  rewind(stream);
  for (; getline(&line, &room, stream) >= 0; left--) {
    if (left <= lines) fprintf(stderr, "  %s\n", g_strchomp(line));
  }
}
