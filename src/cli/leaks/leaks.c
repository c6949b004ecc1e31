// `poolhall leaks`: runs a program and reports what it lost.

#include "cli/leaks/tracked_run.h"
#include "cli/subcommand.h"
#include "options/options.h"

static int leaks(char **command, char **settings) {
  tracked_run(OPTION_PREFIX "LEAKS=1", command, settings);
}

const subcommand leaks_subcommand = {
    .name = "leaks",
    .summary = "Run a game and report the memory that it lost",
    .operands = "-- COMMAND...",
    .details = "Each process gets a report, on standard error, when it ends.",
    .takes_command = true,
    .library_options = FOR_LEAKS,
    .main = leaks,
};
