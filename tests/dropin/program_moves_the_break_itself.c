// Memory that the program takes with sbrk must stay its own while it also uses malloc. Old interpreters and
// collectors grow their heaps so.

#include <malloc.h>

#include "case.h"

enum { COUNT = 8, SIZE = 100001 };

int main(void) {
  void *areas[COUNT];
  for (int i = 0; i < COUNT; i++) {
    areas[i] = sbrk(SIZE);
    CHECK(areas[i] != (void *)-1, "sbrk failed");
    memset(areas[i], 0x50 + i, SIZE);
    churn();
    malloc_trim(0);
  }
  for (int i = 0; i < COUNT; i++)
    CHECK(filled_with(areas[i], SIZE, 0x50 + i), "area %d from sbrk changed", i);
  return 0;
}
