// The first thread ends with the only pointer to a block on its stack, and another ends the process.
#include "planted.h"

static pthread_t first;

static void *outlive_first(void *unused) {
  pthread_join(first, NULL);
  exit(0);
  return unused;
}

int main(void) {
  first = pthread_self();
  start_thread(outlive_first, NULL);
  // Ending a thread overwrites the top of its stack.
  void *volatile holders[4096] = {malloc(1001)};
  USE(holders);
  pthread_exit(NULL);
}
