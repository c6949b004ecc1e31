// cfree must free our blocks. glibc no longer declares it, but keeps it for games that were linked before
// 2017.

#include "case.h"

#ifdef __x86_64__

void old_cfree(void *block);
__asm__(".symver old_cfree, cfree@GLIBC_2.2.5");

int main(void) {
  long before = resident_mib();
  for (int i = 0; i < 2000; i++) old_cfree(filled_block((size_t)16 << i % 17, 1));
  long grown = resident_mib() - before;
  CHECK(grown < 96, "%ld MiB are resident after cfree of every block", grown);
  return 0;
}

#else

int main(void) {
  SKIP("the symbol's version is written for x86-64 only");
}

#endif
