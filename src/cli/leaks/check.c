// `poolhall check`: runs a program and reports how it misused the heap, and what it lost.

#include "cli/leaks/tracked_run.h"
#include "cli/subcommand.h"
#include "options/options.h"

static int check(char **command, char **settings) {
  tracked_run(OPTION_PREFIX "CHECK=1", command, settings);
}

const subcommand check_subcommand = {
    .name = "check",
    .summary = "Run a game and report its misuse of the heap, and its leaks",
    .operands = "-- COMMAND...",
    .details =
        "The game goes on after an error. Each process gets a report, on standard error, when it ends.",
    .takes_command = true,
    .library_options = FOR_CHECK,
    .main = check,
};
