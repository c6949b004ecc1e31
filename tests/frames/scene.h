// For programs whose reports are known: each SITE is the first frame of the stacks that allocate in it.

#pragma once

#include <stdlib.h>
#include <string.h>

#define SITE __attribute__((noinline))

// Macros, since a report would name even an inlined function.
#define filled(size) memset(malloc(size), 1, size)
#define burst(blocks, count, size)                                            \
  do {                                                                        \
    for (int each = 0; each < (count); each++) (blocks)[each] = malloc(size); \
    for (int each = 0; each < (count); each++) free((blocks)[each]);          \
  } while (0)
