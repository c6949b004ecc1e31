// `poolhall frames`: runs a game and reports on its memory frame by frame.

#include "cli/frames/presenters.h"
#include "cli/leaks/tracked_run.h"
#include "cli/subcommand.h"
#include "options/options.h"

static int frames(char **command, char **settings) {
  presenters_watch();
  tracked_run(OPTION_PREFIX "FRAMES=1", command, settings);
}

const subcommand frames_subcommand = {
    .name = "frames",
    .summary = "Run a game and report its worst frames and what keeps growing",
    .operands = "-- COMMAND...",
    .details = "Each process gets a report, on standard error, when it ends.",
    .takes_command = true,
    .library_options = FOR_FRAMES,
    .main = frames,
};
