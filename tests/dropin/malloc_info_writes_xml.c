// malloc_info must write well-formed XML with glibc's totals, even to a stream that allocates as it is
// written, and refuse unknown options. Servers parse it for their memory metrics.

#include <malloc.h>

#include "case.h"

static void check_nesting(const char *text) {
  const char *open_tags[16];
  size_t depth = 0;
  for (const char *tag = strchr(text, '<'); tag; tag = strchr(tag + 1, '<')) {
    const char *end = strchr(tag, '>');
    CHECK(end && depth < LENGTH(open_tags), "a tag never ends in: %s", text);
    if (tag[1] == '/')
      CHECK(depth > 0 && strncmp(open_tags[--depth], tag + 2, end - tag - 2) == 0, "a stray end tag in: %s",
            text);
    else if (end[-1] != '/')
      open_tags[depth++] = tag + 1;
  }
  CHECK(depth == 0, "an element is left open in: %s", text);
}

// The totals for the whole process come after those of each heap.
static size_t last_size(const char *text, const char *element) {
  const char *last = NULL;
  for (const char *at = text; (at = strstr(at, element)); at++) last = at;
  CHECK(last && (last = strstr(last, "size=\"")), "no %s in: %s", element, text);
  return strtoul(last + strlen("size=\""), NULL, 10);
}

static char report[1 << 16];

static ssize_t append_while_allocating(void *unused, const char *bytes, size_t size) {
  (void)unused;
  for (size_t block = 16; block <= 1 << 22; block *= 4) free(malloc(block));
  CHECK(strlen(report) + size < sizeof report, "the report is too long");
  strncat(report, bytes, size);
  return (ssize_t)size;
}

int main(void) {
  for (int i = 0; i < 16384; i++) filled_block(1024, 1);
  FILE *stream = fopencookie(NULL, "w", (cookie_io_functions_t){.write = append_while_allocating});
  setvbuf(stream, NULL, _IONBF, 0);
  CHECK(malloc_info(1, stream) != 0 && !report[0], "malloc_info accepted an unknown option");
  CHECK(malloc_info(0, stream) == 0, "malloc_info failed");
  CHECK(strstr(report, "<malloc version=\"1\">") == report, "the report starts otherwise: %s", report);
  check_nesting(report);
  size_t held = last_size(report, "<system type=\"current\"") + last_size(report, "<total type=\"mmap\"");
  CHECK(held >= 16 << 20, "16 MiB are live, but the report has %zu bytes from the system", held);
  CHECK(last_size(report, "<total type=\"rest\"") <= held, "more is free than was taken: %s", report);
  return 0;
}
