// Many blocks of 1 to 8 MiB with one byte written must cost little. Fiber stacks and per-connection buffers
// are used so, and a huge page behind each would multiply their cost by 500.

#include "case.h"

static void *take_blocks(void *unused) {
  long before = resident_mib();
  for (int i = 0; i < 400; i++) {
    size_t size = (size_t)(i % 8 + 1) << 20;
    char *block = i % 3 ? malloc(size) : calloc(1, size);
    CHECK(block, "no block of %zu bytes", size);
    block[i % 2 ? 0 : size - 1] = 1;
    if (i % 100 == 99) usleep(50000);
    long grown = resident_mib() - before;
    CHECK(grown < 96, "one byte in each of %d blocks made %ld MiB resident", i + 1, grown);
  }
  return unused;
}

int main(void) {
  take_blocks(NULL);
  run_thread(take_blocks, NULL);
  return 0;
}
