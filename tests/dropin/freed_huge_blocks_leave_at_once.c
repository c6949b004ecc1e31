// Huge blocks must stop being resident when they are freed or shrunk, with no further call: at once without
// threads, and within moments with them. A game frees its unpacking buffer and asks the driver for as much.

#include "case.h"

static void *take_and_free(void *patient) {
  long before = resident_mib();
  void *blocks[] = {filled_block(128 << 20, 1), filled_block(64 << 20, 1), filled_block(64 << 20, 1)};
  blocks[0] = realloc(blocks[0], 1 << 20);
  free(blocks[1]);
  free(blocks[2]);
  for (int ms = 0; patient && ms < 1000 && resident_mib() - before >= 96; ms++) usleep(1000);
  long kept = resident_mib() - before;
  CHECK(kept < 96, "%ld of 256 MiB stayed resident", kept);
  free(blocks[0]);
  return NULL;
}

int main(void) {
  take_and_free(NULL);
  run_thread(take_and_free, "patient");
  return 0;
}
