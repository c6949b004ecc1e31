// malloc_stats must print glibc's two totals on standard error, and nothing on standard output. Debug
// consoles capture the text and pick out those lines.

#include <malloc.h>
#include <sys/mman.h>

#include "case.h"

static size_t last_value(const char *text, const char *label) {
  const char *last = NULL;
  for (const char *at = text; (at = strstr(at, label)); at++) last = at;
  CHECK(last && (last = strchr(last, '=')), "no '%s =' in: %s", label, text);
  return strtoul(last + 1, NULL, 10);
}

int main(void) {
  for (int i = 0; i < 8192; i++) filled_block(1024, 1);
  filled_block(8 << 20, 1);
  int output = memfd_create("output", 0), errors = memfd_create("errors", 0), saved = dup(2);
  dup2(output, 1);
  dup2(errors, 2);
  malloc_stats();
  fflush(NULL);
  dup2(saved, 2);

  static char text[1 << 16];
  CHECK(!*read_text(output, text, sizeof text), "standard output got: %s", text);
  read_text(errors, text, sizeof text);
  size_t in_use = last_value(text, "in use bytes"), taken = last_value(text, "system bytes");
  CHECK(in_use >= 16 << 20 && in_use <= taken, "16 MiB are live, but the totals are: %s", text);
  return 0;
}
