// Large blocks that the program has barely touched must not become resident, at once or later. Engines and
// emulators take worst-case pools from malloc and calloc and count on paying only for the part they use.

#include "case.h"

int main(void) {
  long before = resident_mib();
  char *blocks[] = {malloc(256 << 20), calloc(256, 1 << 20)};
  for (int i = 0; i < 2; i++) {
    CHECK(blocks[i], "no block of 256 MiB");
    blocks[i][0] = 1;
  }
  usleep(500000);
  long grown = resident_mib() - before;
  CHECK(grown < 96, "writing two bytes made %ld MiB resident", grown);
  free(blocks[0]);
  free(blocks[1]);
  return 0;
}
