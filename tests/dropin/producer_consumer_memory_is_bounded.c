// Blocks freed by a thread that never allocates must come back into use. Render, audio and logging threads
// only free what others made; if their caches keep it all, memory grows for as long as the program runs.

#include <semaphore.h>

#include "case.h"

enum { BATCH = 2048, ROUNDS = 200 };
static void *batch[BATCH];
static sem_t full, empty;

static void *consume(void *unused) {
  for (int round = 0; round < ROUNDS; round++) {
    sem_wait(&full);
    for (int i = 0; i < BATCH; i++) free(batch[i]);
    sem_post(&empty);
  }
  return unused;
}

int main(void) {
  pthread_t consumer;
  sem_init(&full, 0, 0);
  sem_init(&empty, 0, 0);
  consumer = start_thread(consume, NULL);
  long before = resident_mib();
  for (int round = 0; round < ROUNDS; round++) {
    for (int i = 0; i < BATCH; i++) {
      size_t size = (size_t)64 << i % 6;
      CHECK((batch[i] = malloc(size)), "malloc(%zu) failed", size);
      memset(batch[i], 1, size);
    }
    sem_post(&full);
    sem_wait(&empty);
    long grown = resident_mib() - before;
    CHECK(grown < 96, "%ld MiB resident with under 2 MiB live, in round %d", grown, round);
  }
  pthread_join(consumer, NULL);
  return 0;
}
