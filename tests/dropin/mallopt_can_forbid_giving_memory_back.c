// With trimming and mmap turned off by mallopt, memory that was touched and freed must stay resident. This is
// the usual recipe by which audio and real-time programs avoid page faults later on.

#include <malloc.h>

#include "case.h"

int main(void) {
  CHECK(mallopt(M_TRIM_THRESHOLD, -1) == 1 && mallopt(M_MMAP_MAX, 0) == 1, "mallopt failed");
  long before = resident_mib();
  free(filled_block(96 << 20, 1));
  for (int i = 0; i < 4; i++) {
    churn();
    usleep(50000);
  }
  long kept = resident_mib() - before;
  CHECK(kept >= 90, "only %ld of 96 MiB stayed resident", kept);
  return 0;
}
