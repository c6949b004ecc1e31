// The `poolhall` command: picks a subcommand and hands it its parsed arguments.

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "cli/flags.h"
#include "cli/message.h"
#include "cli/subcommand.h"

// In the order of --help. X(foo) is the `foo_subcommand` that its own file defines.
// clang-format off
#define SUBCOMMANDS(X) \
  X(run)               \
  X(leaks)             \
  X(check)             \
  X(frames)            \
  X(report)            \
  X(snapshot)          \
  X(top)               \
  X(diff)              \
  X(collect)           \
  X(judge)             \
  X(compare)           \
  X(stopwatch)         \
  X(probe)             \
  X(manual)            \
  X(man_page)          \
  X(complete)          \
  /* end */
// clang-format on

#define DECLARE(name) extern const subcommand name##_subcommand;
SUBCOMMANDS(DECLARE)
#define ADDRESS(name) &name##_subcommand,
const subcommand *const subcommands[] = {SUBCOMMANDS(ADDRESS) NULL};

static void print_help(FILE *stream) {
  fputs("Usage:\n  poolhall SUBCOMMAND [OPTION...]\n\nThe allocator for games.\n\nSubcommands:\n", stream);
  for (const subcommand *const *each = subcommands; *each; each++) {
    if ((*each)->summary) fprintf(stream, "  %-10s %s\n", (*each)->name, (*each)->summary);
  }
  fputs("\n`poolhall SUBCOMMAND --help` lists its options. `poolhall --version` prints the version.\n",
        stream);
}

static const subcommand *find_subcommand(const char *name) {
  g_autoptr(GPtrArray) known = g_ptr_array_new_null_terminated(0, NULL, TRUE);
  for (const subcommand *const *each = subcommands; *each; each++) {
    if (g_ascii_strcasecmp(name, (*each)->name) == 0) {
      if (!(*each)->main) fail_usage("`poolhall %s` exists on Linux only", (*each)->name);
      return *each;
    }
    if ((*each)->summary) g_ptr_array_add(known, (char *)(*each)->name);
  }
  if (strchr(name, '/') || strcmp(name, "--") == 0)
    fail_usage("there is no subcommand %s; to play a game, write `poolhall run -- GAME`", name);
  g_ptr_array_add(known, "--help");
  g_ptr_array_add(known, "--version");
  fail_usage("there is no subcommand %s%s", name,
             did_you_mean(name, (char **)known->pdata, "; `poolhall --help` lists them"));
}

static int dispatch(int count, char **arguments) {
  if (count < 2) {
    print_help(stderr);
    return EXIT_USAGE;
  }
  const char *first = arguments[1];
  if (strcmp(first, "--version") == 0) {
    puts("poolhall " POOLHALL_VERSION);
    return 0;
  }
  if (g_strv_contains((const char *[]){"--help", "-h", "help", NULL}, first)) {
    if (count > 2) flags_print_help(find_subcommand(arguments[2]));
    if (count == 2) print_help(stdout);
    return 0;
  }
  const subcommand *chosen = find_subcommand(first);
  g_auto(GStrv) settings = NULL;
  g_autofree char **operands = flags_parse(chosen, arguments + 1, &settings);
  return chosen->main(operands, settings);
}

// A file of ours must not take the number of a standard stream that is closed. What stands in for one
// cannot be written to, and is gone again in any program that we start.
static void hold_closed_streams(void) {
  for (int stream = 0; stream <= STDERR_FILENO; stream++) {
    if (fcntl(stream, F_GETFD) < 0) open("/dev/null", O_RDONLY | O_CLOEXEC);
  }
}

int main(int count, char **arguments) {
  hold_closed_streams();
  int status = dispatch(count, arguments);
  if (fflush(stdout) != 0 || ferror(stdout)) fail("cannot write to standard output: %s", g_strerror(errno));
  return status;
}
