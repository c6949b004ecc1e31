// Writes one misuse of the heap: what happened, to which block, and the three stacks of its story.

#pragma once

#include "cli/report/page.h"

void put_error(page *sheet, const capture_error *error);

// Continues the line with "kind in function at file:line".
void put_error_headline(page *sheet, const capture_error *error);
