// The POOLHALL_ variables in this process's environment, which every program it starts inherits.

#pragma once

// Gives "POOLHALL_FOO_BAR" for the option "foo-bar". The caller frees it.
char *variable_name(const char *option_name);

// Names each wrong POOLHALL_ variable and unsets it. Left in place, it would draw the library's
// complaint from every process that a launcher starts.
void variables_drop_wrong(void);

// Ends the process with a usage error if a POOLHALL_ variable in this NAME=VALUE list is wrong.
void variables_refuse_wrong(char *const *settings);

// Sets each NAME=VALUE of a list that ends with NULL. The list may itself be NULL.
void variables_set(char *const *settings);
