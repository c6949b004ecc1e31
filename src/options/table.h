// Every option of the library, once. The environment parser, the command's flags, --help and the
// manual all expand this table.

#pragma once

// The subcommands that take an option, as a mask.
enum { FOR_RUN = 1 << 0, FOR_EVERY_COMMAND = 0xff };

// X(field, name, KIND, default, value's name or its choices, subcommands, help)
// The option "foo-bar" is --foo-bar to the command and POOLHALL_FOO_BAR in the environment.
// clang-format off
#define OPTION_TABLE(X)                                                                                     \
  X(stats, "stats", FLAG, false, "", FOR_EVERY_COMMAND,                                                     \
    "Print a table of the size classes at exit")                                                            \
  X(forgive, "forgive", FLAG, false, "", FOR_RUN,                                                           \
    "Pad every block, so that a small overrun harms nothing")                                               \
  X(background, "background", CHOICE, BACKGROUND_AUTO, "auto|on|off", FOR_EVERY_COMMAND,                    \
    "Fault memory ahead and give it back on a thread of its own; auto waits for the game's first thread")   \
  X(prewarm, "prewarm", SIZE, 0, "SIZE", FOR_EVERY_COMMAND,                                                 \
    "Fault this much memory at start and keep it; the heap may still grow")                                 \
  X(budget, "budget", SIZE, 0, "SIZE", FOR_EVERY_COMMAND,                                                   \
    "Fault this much memory at start and never take more; past it, malloc gives NULL")
// clang-format on

// A choice's value is its position in the table's list.
enum { BACKGROUND_AUTO, BACKGROUND_ON, BACKGROUND_OFF };
