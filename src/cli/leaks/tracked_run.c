#include "cli/leaks/tracked_run.h"

#include <signal.h>
#include <sys/statvfs.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/launch.h"
#include "cli/leaks/helpers.h"
#include "cli/leaks/spool.h"
#include "cli/message.h"
#include "cli/program.h"
#include "cli/report/output.h"
#include "cli/report/reporter.h"
#include "cli/report/words.h"
#include "cli/variables.h"

typedef struct {
  const reporter *how;
  guint reported;
  bool found_bad, failed;
  bool saw_a_heap, missed_a_heap;  // of some process that is no helper
  bool first_ended;                // the process that we started has left a capture
  bool plain_names_taken;
  capture *first_if_helper;  // reported only if no game turns up
  capture_process busiest;   // of the others, which takes the plain names if the first does not
  guint helper_count;
  guint unseen_count;  // other processes that had a malloc of their own
  char *unseen_cause;  // for the latest of them
} session;

// Gives why none of the process's blocks could reach us, or NULL. A launcher's game shows this only now.
static char *why_unseen(const capture *from) {
  char *cause = NULL;
  if (capture_is_blank(from)) program_inspect(capture_program(from)->path.bytes, &cause);
  return cause;
}

static void deliver(session *run, const capture *from, naming names) {
  if (names != NAME_IF_ASKED && !run->how->options.output) fputc('\n', stderr);
  delivery done = reporter_deliver(run->how, from, names, stderr);
  run->found_bad |= done.found_bad;
  run->failed |= done.failed;
  run->reported += names != NAME_IF_ASKED;
  run->plain_names_taken |= names == NAME_PLAIN;
}

static bool is_busier(const capture_process *one, const capture_process *other) {
  if (!other->pid || one->forked != other->forked) return !other->pid || !one->forked;
  return one->allocations > other->allocations;
}

static void take_capture(capture *arrived, void *context) {
  session *run = context;
  g_autoptr(capture) from = arrived;
  bool is_first = from->process->parent_pid == (uint64_t)getpid() && !from->process->forked;
  bool helper = is_helper(capture_program(from)->path.bytes);
  g_autofree char *unseen = helper ? NULL : why_unseen(from);
  run->first_ended |= is_first;
  run->saw_a_heap |= !unseen && !helper;
  run->missed_a_heap |= unseen != NULL;
  if (helper && is_first && !run->first_if_helper) {
    run->first_if_helper = g_steal_pointer(&from);
  } else if (helper && !run->how->options.full) {
    run->helper_count++;
    deliver(run, from, NAME_IF_ASKED);
  } else if (unseen && !is_first && !run->how->options.full) {
    run->unseen_count++;
    g_free(run->unseen_cause);
    run->unseen_cause = g_steal_pointer(&unseen);
    deliver(run, from, NAME_IF_ASKED);
  } else {
    if (!helper && is_busier(from->process, &run->busiest)) run->busiest = *from->process;
    deliver(run, from, is_first ? NAME_PLAIN : NAME_NUMBERED);
  }
}

static void report_first_helper(session *run) {
  g_autoptr(capture) from = g_steal_pointer(&run->first_if_helper);
  if (!from) return;
  naming beside_a_game = run->how->options.full ? NAME_NUMBERED : NAME_IF_ASKED;
  deliver(run, from, run->busiest.pid ? beside_a_game : NAME_PLAIN);
}

static void settle_names(session *run) {
  const char *patterns[] = REPORTER_PATHS(run->how->options);
  for (size_t index = 0; index < REPORTER_PATH_COUNT; index++) {
    const char *plain = patterns[index];
    if (!plain || output_names_process(plain) || output_is_stream(plain)) continue;
    g_autofree char *numbered = output_path(plain, run->busiest.pid, false);
    if (!run->plain_names_taken && run->busiest.pid &&
        (output_obstacle(plain, false) || rename(numbered, plain) != 0)) {
      say("cannot write %s, so that report is in %s", plain, numbered);
      run->failed = true;
    } else if (run->reported > 1) {
      say("%s is for the main process; each other has a file with its id in the name", plain);
    }
  }
}

// A mistake must show before an hour of play, not after.
static void check_paths(const option_values *options) {
  const char *log_obstacle = options->log_file ? output_obstacle(options->log_file, false) : NULL;
  if (log_obstacle) fail_usage("cannot write %s: %s", options->log_file, log_obstacle);
  const char *patterns[] = REPORTER_PATHS(*options);
  for (size_t index = 0; index < REPORTER_PATH_COUNT; index++) {
    g_autofree char *path = patterns[index] ? output_path(patterns[index], 0, true) : NULL;
    const char *obstacle = path ? output_obstacle(path, patterns[index] == options->capture) : NULL;
    if (obstacle) fail_usage("cannot write %s: %s", patterns[index], obstacle);
  }
}

// A process that outlives us makes its own report, from whatever folder it was started in.
static void anchor_paths(const option_values *options) {
  g_autofree char *here = g_get_current_dir();
  for (size_t index = 0; index < OPTION_COUNT; index++) {
    option each = option_at(index);
    bool is_path =
        each.kind == OPTION_LIST || (each.kind == OPTION_TEXT && g_str_equal(each.value_name, "PATH"));
    const char *value = is_path ? *(const char *const *)((const char *)options + each.offset) : NULL;
    if (!value || output_is_stream(value)) continue;
    g_auto(GStrv) paths =
        each.kind == OPTION_LIST ? split_list(value) : g_strdupv((char *[]){(char *)value, NULL});
    for (char **path = paths; *path; path++) {
      g_autofree char *given = *path;
      *path = g_build_filename(g_path_is_absolute(given) ? "" : here, given, NULL);
    }
    g_autofree char *variable = variable_name(each.name);
    g_autofree char *anchored = g_strjoinv(":", paths);
    g_setenv(variable, anchored, TRUE);
  }
}

static void explain_silence(const char *program, int status) {
  struct statvfs disk;
  if (statvfs(g_get_tmp_dir(), &disk) == 0 && disk.f_blocks && !disk.f_bavail) {
    say("%s left no capture in %s, which is full; set TMPDIR", program, g_get_tmp_dir());
  } else if (WIFSIGNALED(status)) {
    say("%s left no report: it was killed by SIG%s", program, sigabbrev_np(WTERMSIG(status)));
  } else {
    say("%s left no report: it did not load poolhall, or ended in a way that poolhall could not see",
        program);
  }
}

void tracked_run(const char *mode, char **command, char **settings) {
  enum { FIRST_SHELL_FAILURE = 126 };
  launch_prepare(command, settings);
  session run = {.how = reporter_start((char *[]){(char *)mode, NULL})};
  const option_values *options = &run.how->options;
  check_paths(options);
  anchor_paths(options);
  spool *box = spool_open(take_capture, &run);
  g_setenv(OPTION_PREFIX "SPOOL", spool_folder(box), TRUE);

  int status = launch_and_wait(command).status;
  signal(SIGPIPE, SIG_IGN);
  spool_close(box);
  report_first_helper(&run);
  settle_names(&run);
  if (run.helper_count)
    say("left out %s; --full reports on them too",
        count_in_words(run.helper_count, "shell or helper process").text);
  if (run.unseen_count) {
    say("left out %s that could not be seen into: %s", count_in_words(run.unseen_count, "process").text,
        run.unseen_cause);
    g_free(run.unseen_cause);
  }
  bool never_ran = WIFEXITED(status) && WEXITSTATUS(status) >= FIRST_SHELL_FAILURE;
  if (!run.first_ended && !never_ran) explain_silence(command[0], status);

  if (WIFEXITED(status) && options->error_exitcode && run.found_bad) exit((int)options->error_exitcode);
  // Success must not stand for a check that was never made, or a file that is not there.
  bool checked = run.reported && (run.saw_a_heap || !run.missed_a_heap);
  if (status == 0 && options->error_exitcode && !checked) exit((int)options->error_exitcode);
  if (status == 0 && run.failed) exit(EXIT_FAILURE);
  launch_exit_like(status);
}
