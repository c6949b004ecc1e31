// After most of the heap is freed, malloc_trim(0) must give the memory back to the system. Programs call it
// after unloading a level or closing a document; left to glibc, it trims an empty heap.

#include <malloc.h>

#include "case.h"

enum { COUNT = 96 * 1024 };

int main(void) {
  static void *blocks[COUNT];
  long before = resident_mib();
  for (int i = 0; i < COUNT; i++) {
    CHECK((blocks[i] = malloc(1000)), "malloc failed");
    memset(blocks[i], 1, 1000);
  }
  for (int i = 0; i < COUNT - 1; i++) free(blocks[i]);
  malloc_trim(0);
  long kept = resident_mib() - before;
  CHECK(kept < 48, "%ld MiB stayed resident after freeing 94 MiB and trimming", kept);
  free(blocks[COUNT - 1]);
  return 0;
}
