// Thousands of buffers of which only the start is used must not become resident, nor must the gaps before
// widely aligned blocks. Servers keep such a buffer for each connection.

#include <malloc.h>

#include "case.h"

int main(void) {
  run_thread(churn_thread, NULL);
  long before = resident_mib();
  for (int i = 0; i < 4000; i++) {
    char *blocks[] = {malloc(64 << 10), memalign(64 << 10, 100)};
    CHECK(blocks[0] && blocks[1], "no memory");
    *blocks[0] = *blocks[1] = 1;
  }
  CHECK(resident_mib() - before < 128, "%ld of 500 MiB are resident", resident_mib() - before);
  return 0;
}
