// Built twice, with the same layout of code and frames of different sizes.
#include "planted.h"

#ifndef NAME
#define NAME alpha_leak
#define BYTES 1001
#endif

FRAME void NAME(void) {
  char padding[BYTES];
  USE(padding);
  LOSE(BYTES);
}
