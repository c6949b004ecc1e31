// Parses a subcommand's arguments: its own flags, and the library options that options/table.h gives it.

#pragma once

#include "cli/subcommand.h"

// Gives every flag of the subcommand, ended by an empty entry. The caller frees it.
GOptionEntry *flags_of(const subcommand *which);

// `arguments` starts with the subcommand's name. Gives the operands (free the list, not its strings) and
// stores the library options as POOLHALL_NAME=VALUE. Ends the process on --help or a mistake.
char **flags_parse(const subcommand *which, char **arguments, char ***settings);

void flags_print_help(const subcommand *which);
