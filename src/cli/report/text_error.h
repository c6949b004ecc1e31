// Writes one misuse of the heap: what happened, to which block, and the three stacks of its story.

#pragma once

#include "cli/report/page.h"

// Gives a sentence on what the program did. The caller frees it.
char *error_in_words(const findings *found, const capture_error *error);

void put_error(page *sheet, const capture_error *error);

// Continues the line with "kind in function at file:line".
void put_error_headline(page *sheet, const capture_error *error);
