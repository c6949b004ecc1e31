// Loses a block 200 ms after a burst of others.
#include "planted.h"

int main(void) {
  for (int each = 0; each < 10000; each++) free(malloc(8));
  usleep(200000);
  LOSE(8);
  scrub();
  return 0;
}
