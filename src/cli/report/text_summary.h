// The end of a text report, which is what stays on the screen: totals, a line for each finding, and hints.

#pragma once

#include "cli/report/page.h"

void put_summary(page *sheet);

// Gives "exited with status 0 after 3.0 s". The caller frees it.
char *ending_in_words(const capture_process *process);

// Gives what limits the report, once its stacks have been named. The caller frees them with g_strfreev.
char **notes_in_words(const findings *found, bool full);

// Whether the text gives this leak an entry of its own.
static inline bool is_listed(const page *sheet, const leak *each) {
  return sheet->full || !each->system_module;
}
