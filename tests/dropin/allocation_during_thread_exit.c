// malloc and free must work, and strand nothing, in the last round of key destructors, when the allocator's
// own destructor has already run or can no longer run. Runtimes postpone their clean-up to that round, and
// glibc frees later still.

#include <limits.h>

#include "case.h"

static pthread_key_t key;
static int finished;

static void use_heap(void) {
  void *blocks[256];
  for (int i = 0; i < 256; i++) {
    size_t size = (size_t)64 << i % 8;
    CHECK((blocks[i] = malloc(size)), "malloc(%zu) failed during thread exit", size);
    memset(blocks[i], 1, size);
  }
  for (int i = 0; i < 256; i++) free(blocks[i]);
}

static void destructor(void *value) {
  intptr_t round = (intptr_t)value;
  if (round < PTHREAD_DESTRUCTOR_ITERATIONS) {
    pthread_setspecific(key, (void *)(round + 1));
    return;
  }
  use_heap();
  strerror(-1);  // glibc frees this text after all the destructors
  finished++;
}

static void *work(void *unused) {
  free(malloc(100));
  pthread_setspecific(key, (void *)1);
  return unused;
}

int main(void) {
  pthread_key_create(&key, destructor);
  long before = resident_mib();
  for (int i = 1; i <= 600; i++) {
    run_thread(work, NULL);
    CHECK(finished == i, "the last destructor round did not run");
    long grown = resident_mib() - before;
    CHECK(grown < 96, "%ld MiB resident after %d threads allocated while exiting", grown, i);
  }
  return 0;
}
