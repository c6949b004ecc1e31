// A program with threads that locks its memory must not thereby pin a reserve of hundreds of MiB, and must
// keep a working heap. Audio engines lock everything once their mixer runs.

#include <malloc.h>
#include <sys/mman.h>

#include "case.h"

int main(void) {
  run_thread(churn_thread, NULL);
  long writable = status_field("VmData:") / 1024;
  CHECK(writable < 256, "mlockall would make %ld MiB resident", writable);
  if (mlockall(MCL_CURRENT | MCL_FUTURE) != 0) SKIP("this much memory cannot be locked here");
  for (int i = 0; i < 4; i++) {
    churn();
    malloc_trim(0);
    void *zeroed = calloc(1, 4 << 20);
    CHECK(zeroed && filled_with(zeroed, 4 << 20, 0), "calloc is not zero in locked memory");
    free(zeroed);
    usleep(30000);
  }
  CHECK(resident_mib() < 256, "25 MiB of blocks made %ld MiB resident after mlockall", resident_mib());
  return 0;
}
