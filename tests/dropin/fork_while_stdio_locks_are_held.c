// fork must not lock the heap before it has the lock on the list of streams. One thread holds that list in
// fflush(NULL) and waits for a stream, whose holder is allocating, as getline does.

#include <semaphore.h>

#include "case.h"

static sem_t holding;

static void *allocate_under_stream_lock(void *stream) {
  flockfile(stream);
  sem_post(&holding);
  usleep(200000);
  churn();
  funlockfile(stream);
  return NULL;
}

static void *flush_all(void *unused) {
  fflush(NULL);
  return unused;
}

int main(void) {
  alarm(10);
  sem_init(&holding, 0, 0);
  pthread_t holder = start_thread(allocate_under_stream_lock, fopen("/dev/null", "w"));
  sem_wait(&holding);
  pthread_t flusher = start_thread(flush_all, NULL);
  usleep(50000);
  churn_in_child();
  pthread_join(holder, NULL);
  pthread_join(flusher, NULL);
  return 0;
}
