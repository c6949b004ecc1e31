// Runs a command with tracking on, and reports on each of its processes as it ends.

#pragma once

#include <glib.h>

// `mode` is the setting that turns tracking on, such as "POOLHALL_LEAKS=1". Ends as the command did, or
// with --error-exitcode.
G_NORETURN void tracked_run(const char *mode, char **command, char **settings);
