// `poolhall snapshot`: keeps a capture of a running game.

#include <sys/stat.h>

#include "cli/message.h"
#include "cli/report/output.h"
#include "cli/running.h"
#include "cli/subcommand.h"

static char *output;

static const GOptionEntry flags[] = {
    {"output", 'o', 0, G_OPTION_ARG_FILENAME, (void *)&output,
     "Write the capture here instead of poolhall.PID.NUMBER.capture; %p is the process's id", "PATH"},
    G_OPTION_ENTRY_NULL,
};

static char *choose_path(pid_t pid) {
  if (output) return output_path(output, (uint64_t)pid, true);
  for (unsigned number = 1;; number++) {
    g_autofree char *path = g_strdup_printf("poolhall.%d.%u.capture", pid, number);
    struct stat status;
    if (lstat(path, &status) != 0) return g_steal_pointer(&path);
  }
}

static int snapshot(char **operands, char **settings) {
  (void)settings;
  pid_t pid = running_find_game("snapshot", operands);
  g_autofree char *path = choose_path(pid);
  const char *obstacle = output_obstacle(path, true);
  if (obstacle) fail("cannot write %s: %s", path, obstacle);
  g_autoptr(GBytes) bytes = running_take_capture(pid, false);
  if (!bytes) fail("process %d ended, or stopped being tracked, before it gave its capture", pid);
  if (!output_save_capture(path, bytes)) return EXIT_FAILURE;
  if (!output_is_standard_output(path)) puts(path);
  return 0;
}

const subcommand snapshot_subcommand = {
    .name = "snapshot",
    .summary = "Take a capture of a game that is running under leaks, check or frames",
    .operands = "PID",
    .details =
        "Prints the capture's name. `poolhall report` shows one capture, and `poolhall diff` what grew "
        "between two.",
    .flags = flags,
    .main = snapshot,
};
