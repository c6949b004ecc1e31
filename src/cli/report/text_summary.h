// The end of a text report, which is what stays on the screen: totals, a line for each finding, and hints.

#pragma once

#include "cli/report/page.h"

void put_summary(page *sheet);

// Whether the text gives this leak an entry of its own.
static inline bool is_listed(const page *sheet, const leak *each) {
  return sheet->full || !each->system_module;
}
