#include "cli/report/progress.h"

#include <stdbool.h>
#include <stdio.h>
#include <unistd.h>

#include "cli/report/words.h"

enum { FIRST_DELAY_US = 300000, INTERVAL_US = 100000, MAX_LETTERS = 68 };

#define ERASE_LINE "\r\033[K"

static bool wanted, on_screen;
static gint64 due_us;

void progress_begin(void) {
  wanted = is_capable_terminal(STDERR_FILENO);
  due_us = g_get_monotonic_time() + FIRST_DELAY_US;
}

void progress_end(void) {
  if (on_screen) fputs(ERASE_LINE, stderr);
  wanted = on_screen = false;
}

void progress_hurry(void) {
  due_us = 0;
}

void progress_show(const char *format, ...) {
  if (!wanted || g_get_monotonic_time() < due_us) return;
  due_us = g_get_monotonic_time() + INTERVAL_US;
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *text = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  g_autoptr(GString) line = g_string_new(NULL);
  append_printable(line, text);
  // A line that wraps could not be erased. The cursor goes back, so that a message overwrites the line.
  fprintf(stderr, ERASE_LINE "poolhall: %.*s\r", MAX_LETTERS, line->str);
  on_screen = true;
}
