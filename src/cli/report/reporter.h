// What every subcommand that makes reports shares: its options, and the files that they ask for.

#pragma once

#include "cli/report/render.h"

typedef struct {
  option_values options;
  GArray *rules;
} reporter;

// Reads the options from the environment and `settings`, and the files that they name. Ends the process on
// a mistake. It lasts as long as the process.
const reporter *reporter_start(char *const *settings);

// Gives the capture in a file or, for "-", on standard input. Ends the process if there is none.
capture *reporter_load(const char *path);

// Renders into the file at `path`. Gives false after telling the user why.
bool reporter_write(const reporter *how, const findings *found, renderer *render, const char *path);

typedef enum {
  NAME_PLAIN,     // the paths as given: this is the process that the user meant
  NAME_NUMBERED,  // with its id added
  NAME_IF_ASKED,  // a script's helper: no text, and only the paths that hold %p
} naming;

typedef struct {
  bool found_bad;  // something is lost or misused
  bool failed;     // a file could not be written
} delivery;

// Writes all that the options ask for about a process that has ended. Text with no file goes to `terminal`,
// unless that is NULL.
delivery reporter_deliver(const reporter *how, const capture *from, naming names, FILE *terminal);

// If the process exits while this is set, the capture is first saved to a temporary file.
void reporter_rescue_at_exit(const capture *from);

// The options that name a file to write, each of which may be NULL. Those from REPORTER_FIRST_BESIDE on are
// written beside the text, each by its renderer.
enum { REPORTER_FIRST_BESIDE = 2, REPORTER_PATH_COUNT = 7 };
#define REPORTER_PATHS(options)                                                                          \
  {                                                                                                      \
    (options).capture, (options).output, (options).json, (options).html, (options).trace, (options).csv, \
        (options).frames_csv                                                                             \
  }
extern renderer *const reporter_renderers[REPORTER_PATH_COUNT];
