// Asks a running game for a capture, as capture/snapshot.h describes. A failure ends this process.

#pragma once

#include <glib.h>
#include <stdbool.h>
#include <sys/types.h>

// `operands` must be one process id: of a tracked game, or of the command that started one. Gives the game's.
pid_t running_find_game(const char *subcommand_name, char **operands);

// Gives NULL if the process has ended or is tracking no more.
GBytes *running_take_capture(pid_t pid, bool glance);
