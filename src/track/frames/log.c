#include "track/frames/log.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "os/os.h"
#include "os/signals.h"
#include "os/usage.h"
#include "track/birth.h"
#include "track/frames/memory.h"

enum { LINE_BYTES = 512, PATH_BYTES = 2 * OS_PATH_BYTES };

static bool to_standard_error;
static char *path;  // absolute; NULL for no file

bool log_start(const option_values *options) {
  bool has_file = options->log_file && strcmp(options->log_file, "-") != 0;
  to_standard_error = options->log || (options->log_file && !has_file);
  if (to_standard_error && !options->stats) os_keep_standard_error();
  if (!has_file) return true;
  path = frames_memory_take(PATH_BYTES);
  if (!path) return false;
  const char *folder = options->log_file[0] == '/' ? "" : birth->folder;
  (void)snprintf(path, PATH_BYTES, "%s%s%s", folder, *folder ? "/" : "", options->log_file);
  os_open_log(path);
  return true;
}

__attribute__((format(printf, 1, 2))) static void write_line(const char *format, ...) {
  static char line[LINE_BYTES];
  va_list arguments;
  va_start(arguments, format);
  (void)vsnprintf(line, sizeof line, format, arguments);
  va_end(arguments);
  if (to_standard_error) os_log_to(NULL, line, strlen(line));
  if (path) os_log_to(path, line, strlen(line));
}

// In integers: the program may have made floating-point operations trap, or the decimal point a comma.
#define MS_FORMAT "%" PRIu64 ".%03u"
#define MS(ns) (ns) / 1000000, (unsigned)((ns) / 1000 % 1000)

void log_frame(const capture_period *frame) {
  if (!to_standard_error && !path) return;
  write_line("pid=%d frame=%" PRIu64 " ms=" MS_FORMAT " allocations=%" PRIu64 " allocated_bytes=%" PRIu64
             " frees=%" PRIu64 " freed_bytes=%" PRIu64 " kept_bytes=%" PRIu64 " live_bytes=%" PRIu64
             " resident_bytes=%" PRIu64 " faults=%" PRIu64 " slow_ms=" MS_FORMAT "\n",
             os_process_id(), frame->id - 1, MS(frame->duration_ns), frame->allocations,
             frame->allocated_bytes, frame->frees, frame->freed_bytes, frame->kept_bytes, frame->live_bytes,
             frame->resident_bytes, frame->faults, MS(frame->slow_ns));
}

void log_source(const char *name) {
  if (to_standard_error || path) write_line("pid=%d source=%.256s\n", os_process_id(), name);
}
