// What a subcommand tells main.c about itself. Its flags are parsed, and its --help written, from this.

#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct {
  const char *name;
  const char *summary;   // one line for --help; NULL hides the subcommand
  const char *operands;  // for --help, such as "CAPTURE"
  const char *details;   // printed at the end of its --help; may be NULL
  // The operands are a command line: there must be one, and flags end where it begins.
  bool takes_command;
  // Its FOR_ bit in options/table.h, or 0 if it takes no option of the library.
  unsigned library_options;
  // Its own flags; may be NULL. Text is G_OPTION_ARG_FILENAME, which takes any bytes in any locale.
  const GOptionEntry *flags;
  // `settings` holds the library options given as flags, each as POOLHALL_NAME=VALUE. Both lists end
  // with NULL. Gives the exit status. NULL if this system lacks the subcommand.
  int (*main)(char **operands, char **settings);
} subcommand;

// All of them, ended by NULL.
extern const subcommand *const subcommands[];
