// Threads from thrd_create must allocate, run their destructors, return their int and strand nothing. glibc
// starts them without going through pthread_create.

#include <threads.h>

#include "case.h"

static tss_t key;

static int work(void *index) {
  void *blocks[64];
  for (int i = 0; i < 64; i++) blocks[i] = filled_block((size_t)256 << i % 8, 1);
  for (int i = 1; i < 64; i++) free(blocks[i]);
  tss_set(key, blocks[0]);
  int result = -(int)(intptr_t)index;
  if (result % 2) thrd_exit(result);
  return result;
}

int main(void) {
  CHECK(tss_create(&key, free) == thrd_success, "tss_create failed");
  long before = resident_mib();
  for (intptr_t i = 0; i < 600; i++) {
    thrd_t thread;
    int result = 1;
    CHECK(thrd_create(&thread, work, (void *)i) == thrd_success, "thrd_create failed");
    CHECK(thrd_join(thread, &result) == thrd_success && result == -i, "thread %d returned %d", (int)i,
          result);
  }
  long grown = resident_mib() - before;
  CHECK(grown < 96, "%ld MiB are resident after 600 threads", grown);
  return 0;
}
