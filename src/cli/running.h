// Asks a running game for a capture, as capture/snapshot.h describes. A failure ends this process.

#pragma once

#include <glib.h>
#include <stdbool.h>
#include <sys/types.h>

// `operands` must be one process id.
pid_t running_parse_id(const char *subcommand_name, char **operands);

bool running_is_tracking(pid_t pid);
void running_require_tracking(pid_t pid);

// Gives NULL if the process has ended or is tracking no more.
GBytes *running_take_capture(pid_t pid, bool glance);
