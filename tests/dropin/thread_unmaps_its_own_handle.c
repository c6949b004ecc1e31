// Once a thread runs, pthread_create is done with the place of its handle. A detached job often frees the
// record that holds it.

#include <sys/mman.h>

#include "case.h"

enum { JOBS = 3000 };

static void *unmap_record(void *record) {
  munmap(record, sizeof(pthread_t));
  return NULL;
}

int main(void) {
  pthread_attr_t detached;
  pthread_attr_init(&detached);
  pthread_attr_setdetachstate(&detached, PTHREAD_CREATE_DETACHED);
  for (int job = 0; job < JOBS; job++) {
    pthread_t *record =
        mmap(NULL, sizeof *record, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(record != MAP_FAILED, "mmap failed");
    void *volatile argument = record;
    // Threads can pile up faster than they end.
    if (pthread_create(record, &detached, unmap_record, argument) != 0) break;
  }
  return 0;
}
