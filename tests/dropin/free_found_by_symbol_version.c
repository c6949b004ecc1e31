// The free that dlvsym finds must take any block of the program. Overlays and hooks ask for glibc's version
// of a symbol, which passes over a preloaded library that has no versions.

#include <dlfcn.h>

#include "case.h"

int main(void) {
  void (*versioned_free)(void *) = dlvsym(RTLD_NEXT, "free", "GLIBC_2.2.5");
  void *(*versioned_malloc)(size_t) = dlvsym(RTLD_NEXT, "malloc", "GLIBC_2.2.5");
  if (!versioned_free || !versioned_malloc) SKIP("the symbol's version is written for x86-64 only");
  long before = resident_mib();
  for (int i = 0; i < 2000; i++) {
    versioned_free(filled_block((size_t)16 << i % 17, 1));
    free(versioned_malloc((size_t)16 << i % 17));
  }
  long grown = resident_mib() - before;
  CHECK(grown < 96, "%ld MiB are resident after every block was freed", grown);
  return 0;
}
