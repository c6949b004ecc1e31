// Rules that leave findings out of a report, in the syntax of LeakSanitizer's suppression files.

#pragma once

#include "cli/report/blame.h"

typedef struct {
  char *text;  // as "leak:pattern"
  char *glob;  // the pattern for fnmatch
  enum { RULE_LEAK, RULE_ERROR } subject;
  uint64_t error_kind;  // 0 for any
  bool names_place;     // as file:line or module+0xoffset
} rule;

// Gives an array of `rule` from a list of files, which may be NULL. Ends the process on a mistake in one.
GArray *suppressions_read(const char *files);

// Adds the rules in `text`. Gives NULL, or the first mistake, starting with its line's number.
char *suppressions_parse(GArray *rules, const char *text, size_t length);
GArray *suppressions_new(void);

typedef struct {
  const GArray *rules;
  const capture *from;
  symbols *names;
  GHashTable *leak_rule_by_location;
} suppressor;

suppressor suppressor_make(const GArray *rules, const capture *from, symbols *names);
void suppressor_clear(suppressor *unwanted);

// Each gives the index of a rule that matches, or -1.
int suppressor_match_leak(suppressor *matcher, uint64_t stack);
int suppressor_match_error(suppressor *matcher, const capture_error *error);

// Gives the narrowest pattern that matches `lead` and will still match in the next build, if one will.
// The caller frees it.
char *suppressions_pattern_for(const capture *from, const call *lead);
