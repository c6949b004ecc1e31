// A page-aligned block of 256 KiB may be freed with a page still protected, since glibc gave it a mapping.
// Fiber libraries guard their stacks this way, and forget to undo it.

#include <sys/mman.h>

#include "case.h"

int main(void) {
  void *stacks[8];
  for (size_t i = 0; i < LENGTH(stacks); i++) {
    CHECK((stacks[i] = valloc(256 << 10)), "valloc failed");
    CHECK(mprotect(stacks[i], 1, PROT_NONE) == 0, "mprotect failed");
  }
  for (size_t i = 0; i < LENGTH(stacks); i++) free(stacks[i]);
  churn();
  return 0;
}
