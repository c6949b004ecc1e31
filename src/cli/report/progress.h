// One line on the terminal that says what a slow report is doing. Quick work shows nothing.

#pragma once

#include <glib.h>

// Nothing is shown outside of a progress_begin and its progress_end.
void progress_begin(void);
void progress_end(void);

// Cheap enough to call for every item of a loop.
void progress_show(const char *format, ...) G_GNUC_PRINTF(1, 2);

// For a single step that is known to be slow.
#define progress_show_now(...) (progress_hurry(), progress_show(__VA_ARGS__))
void progress_hurry(void);
