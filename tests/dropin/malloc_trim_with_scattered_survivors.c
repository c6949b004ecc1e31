// malloc_trim must give back the free pages between live blocks, including those that another thread freed,
// and harm no survivor. After a level is unloaded a few long-lived objects remain all over the heap.

#include <malloc.h>

#include "case.h"

enum { TOTAL = 96 << 20, SURVIVOR_DISTANCE = 512 << 10 };
static void *blocks[TOTAL / 256];
static size_t size;

static void *free_all_but_survivors(void *unused) {
  for (size_t i = 0; i < TOTAL / size; i++)
    if (i % (SURVIVOR_DISTANCE / size) != 0) free(blocks[i]);
  return unused;
}

int main(void) {
  memset(blocks, 0, sizeof blocks);
  long before = resident_mib();
  for (size = 256; size <= 32768; size *= 11) {
    for (size_t i = 0; i < TOTAL / size; i++) blocks[i] = filled_block(size, 0x5a);
    run_thread(free_all_but_survivors, NULL);
    int released = malloc_trim(0);
    long kept = resident_mib() - before;
    CHECK(kept < 32, "%ld of 96 MiB in blocks of %zu bytes stayed resident", kept, size);
    CHECK(released == 1, "malloc_trim gave %d after releasing memory", released);
    for (size_t i = 0; i < TOTAL / size; i += SURVIVOR_DISTANCE / size) {
      CHECK(filled_with(blocks[i], size, 0x5a), "malloc_trim changed a live block of %zu bytes", size);
      free(blocks[i]);
    }
  }
  return 0;
}
