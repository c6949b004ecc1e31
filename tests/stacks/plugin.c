// A plug-in that allocates from a frame of FRAME_BYTES.

#include <stdlib.h>

#ifndef FRAME_BYTES
#define FRAME_BYTES 256
#endif

void plugin_allocate(void) {
  volatile char frame[FRAME_BYTES];
  frame[0] = 1;
  free(malloc((size_t)frame[0]));
}
