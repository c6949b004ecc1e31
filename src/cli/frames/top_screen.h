// One screen of `poolhall top`.

#pragma once

#include "cli/report/page.h"

// Puts at most `rows` lines, unless those are too few for the figures alone.
void put_top_screen(page *sheet, guint rows, guint columns);
