// The allocators that compare runs, and what it has measured of each.

#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct {
  char *name;
  char *library;        // a path, or a name for the loader to look up; NULL for glibc
  char **variables;     // NAME=VALUE each
  bool is_optional;     // a rival that nobody asked for, left out if it is not installed
  char *failure;        // why it has no figures, or NULL
  GHashTable *samples;  // from a measure's interned name to a GArray of double
} contender;

// The user's flags. Each list ends with NULL or is NULL.
typedef struct {
  char **libraries;  // --with
  char **variants;
  char **only;
  char **poolhall_settings;
} contender_choices;

// Gives the contenders in the order in which they are shown. Ends the process on a mistake.
GPtrArray *contenders_choose(const contender_choices *choices);

// In any letter case. NULL if there is none.
contender *contender_find(const GPtrArray *all, const char *name);

void contender_add_sample(contender *who, const char *measure, double value);

// Gives NULL if it failed or never reported this measure.
const GArray *contender_samples(const contender *who, const char *measure);
