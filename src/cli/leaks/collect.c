// What the library runs: `poolhall collect` to have its report made when no command is waiting for it, and
// `poolhall judge` to have an error held against the suppressions. capture/handover.h has the terms.

#include <fcntl.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

#include "capture/handover.h"
#include "cli/leaks/ancestry.h"
#include "cli/leaks/helpers.h"
#include "cli/leaks/reopen.h"
#include "cli/message.h"
#include "cli/report/output.h"
#include "cli/report/reporter.h"
#include "cli/report/words.h"
#include "cli/subcommand.h"

enum { START_FOLDER, STDERR_DEVICE, STDERR_INODE, STDERR_PATH, OPERAND_COUNT };

// Makes our standard error the one that the process started with. What it has there now may be its save
// file, so if the old one is not to be had, ours becomes nothing and this gives false.
static bool restore_stderr(char **operands) {
  uint64_t device = g_ascii_strtoull(operands[STDERR_DEVICE], NULL, 10);
  uint64_t inode = g_ascii_strtoull(operands[STDERR_INODE], NULL, 10);
  struct stat now;
  if (fstat(STDERR_FILENO, &now) == 0 && (uint64_t)now.st_dev == device && now.st_ino == inode) return true;
  int found = reopen_if_same(operands[STDERR_PATH], device, inode);
  if (found < 0 && inode) found = ancestry_reopen((uint64_t)getppid(), device, inode);
  dup2(found >= 0 ? found : open("/dev/null", O_WRONLY), STDERR_FILENO);
  return found >= 0;
}

static bool any_written_since(const option_values *options, uint64_t since_ns) {
  const char *patterns[] = REPORTER_PATHS(*options);
  for (size_t index = 0; index < REPORTER_PATH_COUNT; index++) {
    struct stat facts;
    if (patterns[index] && stat(patterns[index], &facts) == 0 && S_ISREG(facts.st_mode) &&
        nanoseconds_of(facts.st_mtim) > since_ns)
      return true;
  }
  return false;
}

// Nobody sees all the processes here, so each must work out whether it is the one that the user meant.
static naming naming_of(const capture *from, const option_values *options) {
  const capture_process *process = from->process;
  ancestry family = ancestry_of((uint64_t)getppid());
  bool runs_alone = family.is_first && !family.had_children && !process->forked;
  if (is_helper(capture_program(from)->path.bytes) && !runs_alone)
    return options->full ? NAME_NUMBERED : NAME_IF_ASKED;
  if (process->forked || family.under_a_game) return NAME_NUMBERED;
  uint64_t since_ns = family.is_first ? process->started_ns : family.session_ns;
  return since_ns && any_written_since(options, since_ns) ? NAME_NUMBERED : NAME_PLAIN;
}

// Gives the process's capture, and whether its standard error is ours again.
static capture *take_over(char **operands, bool *has_stderr) {
  if (g_strv_length(operands) != OPERAND_COUNT) fail_usage("this subcommand is for the library to run");
  closefrom(STDERR_FILENO + 1);
  *has_stderr = restore_stderr(operands);
  signal(SIGPIPE, SIG_IGN);
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, NULL);
  if (chdir(operands[START_FOLDER]) != 0)
    say("cannot return to %s: %s", operands[START_FOLDER], g_strerror(errno));

  lseek(STDIN_FILENO, 0, SEEK_SET);
  return reporter_load("-");
}

static int collect(char **operands, char **settings) {
  bool has_stderr = false;
  g_autoptr(capture) from = take_over(operands, &has_stderr);
  // A mistake in the options ends us, and must not cost the run.
  reporter_rescue_at_exit(from);
  const reporter *how = reporter_start(settings);
  reporter_rescue_at_exit(NULL);
  delivery done = reporter_deliver(how, from, naming_of(from, &how->options), has_stderr ? stderr : NULL);
  return done.found_bad && how->options.error_exitcode ? HANDOVER_FOUND : 0;
}

static int judge(char **operands, char **settings) {
  g_autoptr(capture) from = take_over(operands, &(bool){false});
  g_autoptr(findings) found = findings_new(from, reporter_start(settings)->rules);
  return found->suppressed_errors ? HANDOVER_SUPPRESSED : 0;
}

#define OPERANDS "START_FOLDER STDERR_DEVICE STDERR_INODE STDERR_PATH"
const subcommand collect_subcommand = {.name = HANDOVER_SUBCOMMAND, .operands = OPERANDS, .main = collect};
const subcommand judge_subcommand = {.name = HANDOVER_JUDGE_SUBCOMMAND, .operands = OPERANDS, .main = judge};
