// Parses a subcommand's arguments: its own flags, and the library options that options/table.h gives it.

#pragma once

#include "cli/subcommand.h"

// Gives every flag of the subcommand, ended by an empty entry. The caller frees it.
GOptionEntry *flags_of(const subcommand *which);

// Gives the flag that `word` is, with or without an =VALUE, or NULL.
const GOptionEntry *flags_find(const GOptionEntry *flags, const char *word);

// Reads a flag's value as a decimal number, or gives `otherwise` if `text` is NULL. Ends the process on a
// mistake. GLib's own numbers would read 010 as 8.
int flags_number(const char *flag, const char *text, int least, int most, int otherwise);

// `arguments` starts with the subcommand's name. Gives the operands (free the list, not its strings) and
// stores the library options as POOLHALL_NAME=VALUE. Ends the process on --help or a mistake.
char **flags_parse(const subcommand *which, char **arguments, char ***settings);

void flags_print_help(const subcommand *which);
