// Writes captures to standard output, so that reports can be tested without a tracked process.
//
//   forge sample [GROWTH]          the sample capture
//   forge leaks MODULE BUILD_ID    a leak of one block for each line "BYTES OFFSET..." on standard input,
//   whose
//                                  offsets are exact instructions in MODULE, in hexadecimal

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "report/sample.h"

enum { MAX_FRAMES = 64, MAX_ID_BYTES = 64 };

static bool to_stdout(void *context, const void *bytes, size_t length) {
  (void)context;
  return fwrite(bytes, 1, length, stdout) == length;
}

static void write_leaks(capture_writer *writer, const char *module, const char *hex) {
  char id[MAX_ID_BYTES];
  size_t id_bytes = 0;
  for (; hex[0] && hex[1] && id_bytes < MAX_ID_BYTES; hex += 2)
    id[id_bytes++] = (char)strtoul((char[]){hex[0], hex[1], 0}, NULL, 16);
  struct timespec now;
  clock_gettime(CLOCK_REALTIME, &now);
  capture_write_process(
      writer,
      &(capture_process){.pid = 1, .scanned = 1, .started_ns = now.tv_sec * 1000000000ULL + now.tv_nsec});
  capture_write_module(writer, &(capture_module){1, capture_string(module), {id, id_bytes}, .is_program = 1});
  char line[2048];
  for (uint64_t site = 1; fgets(line, sizeof line, stdin); site++) {
    char *at = line;
    uint64_t bytes = strtoull(at, &at, 10);
    capture_frame frames[MAX_FRAMES];
    size_t count = 0;
    while (count < MAX_FRAMES && *at == ' ')
      frames[count++] = (capture_frame){strtoull(at + 1, &at, 16), 1, true};
    write_frames(writer, (capture_stack){.id = site}, frames, count);
    capture_write_site(writer, &(capture_site){site, site, .live_bytes = bytes, .live_blocks = 1,
                                               .direct_bytes = bytes, .direct_blocks = 1});
  }
}

int main(int count, char **arguments) {
  char buffer[4096];
  capture_writer writer;
  capture_begin(&writer, buffer, sizeof buffer, to_stdout, NULL);
  if (count == 4) {
    write_leaks(&writer, arguments[2], arguments[3]);
  } else {
    write_sample_records(&writer, count > 2 ? strtoull(arguments[2], NULL, 10) : 0);
  }
  return !capture_end(&writer);
}
