// `poolhall run`: runs a program on poolhall's heap.

#include "cli/launch.h"
#include "cli/subcommand.h"
#include "options/table.h"

static int run(char **command, char **settings) {
  launch_prepare(command, settings);
  launch_exec(command);
}

const subcommand run_subcommand = {
    .name = "run",
    .summary = "Run a game on poolhall's heap",
    .operands = "-- COMMAND...",
    .details = "The option --foo-bar is POOLHALL_FOO_BAR in the environment. A flag wins over a variable.",
    .takes_command = true,
    .library_options = FOR_RUN,
    .main = run,
};
