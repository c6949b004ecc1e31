// What the command says to its user on standard error. Each message is one line that starts "poolhall: ".

#pragma once

#include <glib.h>

enum { EXIT_USAGE = 2 };

void say(const char *format, ...) G_GNUC_PRINTF(1, 2);

G_NORETURN void fail_with(int exit_status, const char *format, ...) G_GNUC_PRINTF(2, 3);
#define fail(...) fail_with(EXIT_FAILURE, __VA_ARGS__)
#define fail_usage(...) fail_with(EXIT_USAGE, __VA_ARGS__)

// Gives "; did you mean X?" for the word in `known` that `typed` is a slip for, or else `otherwise`.
// The text is never freed.
const char *did_you_mean(const char *typed, char *const *known, const char *otherwise);
