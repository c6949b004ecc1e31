#include "os/message.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "os/os.h"

enum { LINE_BYTES = 400 };

void print_line(const char *format, ...) {
  char line[LINE_BYTES];
  va_list arguments;
  va_start(arguments, format);
  int wanted = vsnprintf(line, sizeof line, format, arguments);
  va_end(arguments);
  if (wanted < 0) return;
  size_t length = min_size((size_t)wanted, sizeof line - 1);
  line[length] = '\n';
  os_write_error(line, length + 1);
}

void abort_on_misuse(const char *what, const void *block) {
  complain("%s of %p", what, block);
  abort();
}
