// A text report in the making. Whatever is put on it is made printable.

#pragma once

#include <stdio.h>

#include "cli/report/findings.h"
#include "options/options.h"

typedef enum { PLAIN, STRONG, FAINT, BAD, GOOD, LEAD, PLACE } style;

typedef struct {
  GString *text;
  const findings *found;
  bool colour;
  bool full;           // nothing is folded or shortened
  guint top;           // entries in each list
  const char *folder;  // the current one, with a slash at its end
} page;

// An empty page, styled for `out`.
page page_for(FILE *out, const findings *found, const option_values *options);
void page_clear(page *unwanted);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(page, page_clear)

void put(page *sheet, style look, const char *format, ...) G_GNUC_PRINTF(3, 4);
void end_line(page *sheet);
#define put_line(sheet, look, ...) (put(sheet, look, __VA_ARGS__), end_line(sheet))

// Starts a line of the summary.
void put_label(page *sheet, const char *label);

// Says how many of `count` entries were beyond --top, if any.
void put_omitted(page *sheet, guint count, const char *noun);

// Writes ` on thread "name"`, or nothing for no thread.
void put_thread(page *sheet, uint64_t thread);

// Writes ` in pool "name"`, or nothing for no tag.
void put_tag(page *sheet, uint64_t tag);

// "pool", "arena" and so on.
const char *tag_kind_name(const capture_tag *tag);
