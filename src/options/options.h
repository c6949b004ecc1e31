// Turns the text of an option into its value. Shared by the library and the command, so nothing here
// allocates or makes a system call.

#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "options/table.h"

#define OPTION_PREFIX "POOLHALL_"

typedef enum {
  OPTION_FLAG,
  OPTION_CHOICE,
  OPTION_SIZE,
  OPTION_NUMBER,
  OPTION_TIME,
  OPTION_TEXT,
  OPTION_LIST,
  OPTION_RANGE
} option_kind;
typedef bool option_value_FLAG;
typedef unsigned option_value_CHOICE;
typedef size_t option_value_SIZE;
typedef unsigned option_value_NUMBER;
typedef uint64_t option_value_TIME;  // nanoseconds
// These two point into the text that was parsed, and are NULL when unset. A list has colons between its
// items, and its flag may be repeated.
typedef const char *option_value_TEXT;
typedef const char *option_value_LIST;

// Sizes from `least` up to but not including `end`. The word "sample" gives none, and leaves the choice open.
typedef struct {
  bool is_given;
  size_t least, end;
} option_range, option_value_RANGE;
#define OPTION_NO_RANGE \
  { 0 }

typedef struct {  // NOLINT(clang-analyzer-optin.performance.Padding): the order is the manual's
#define X(field, name, kind, ...) option_value_##kind field;
  OPTION_TABLE(X)
#undef X
} option_values;

#define OPTION_DEFAULT(field, name, kind, initial, ...) \
  .field = initial,  // NOLINT(bugprone-macro-parentheses)
#define OPTION_DEFAULTS \
  { OPTION_TABLE(OPTION_DEFAULT) }

typedef struct {
  const char *name;
  option_kind kind;
  size_t offset;           // of its field in option_values
  const char *value_name;  // for --help; a choice lists its words with | between them
  unsigned commands;
  const char *help;
} option;

#define OPTION_INDEX(field, ...) OPTION_INDEX_##field,
enum { OPTION_TABLE(OPTION_INDEX) OPTION_COUNT };

// Gives the option at `index`, which is below OPTION_COUNT.
option option_at(size_t index);

// Gives the index of the option with this name, or OPTION_COUNT. Letter case is ignored and _ is -.
size_t option_find(const char *name, size_t length);

// Stores the value that `text` spells and gives NULL, or stores nothing and gives what was expected,
// worded to follow "expected ". Blanks around the text and letter case are ignored.
const char *option_parse(const option *which, const char *text, option_values *values);

// Told of a POOLHALL_ variable that is wrong. `variable` is the whole NAME=VALUE entry. `expected` is
// NULL when no option has that name.
typedef void option_complaint(const char *variable, const char *expected);

// Applies every POOLHALL_ variable in `environment`. An empty one counts as unset.
void options_from_environment(char *const *environment, option_values *values, option_complaint *complain);
