// malloc must not wait for the loader's lock: one thread must be able to allocate while another sits in a
// dl_iterate_phdr callback. Crash reporters and profilers take their own locks there, and dlclose frees under
// the same lock.

#include <link.h>
#include <semaphore.h>

#include "case.h"

static sem_t locked, finished;

static void *work(void *unused) {
  sem_wait(&locked);
  churn();
  sem_post(&finished);
  return unused;
}

static int visit(struct dl_phdr_info *info, size_t size, void *unused) {
  (void)info, (void)size, (void)unused;
  churn();
  sem_post(&locked);
  struct timespec limit = deadline();
  CHECK(sem_timedwait(&finished, &limit) == 0, "malloc in another thread waited for the loader's lock");
  return 1;
}

int main(void) {
  pthread_t thread;
  sem_init(&locked, 0, 0);
  sem_init(&finished, 0, 0);
  thread = start_thread(work, NULL);
  dl_iterate_phdr(visit, NULL);
  pthread_join(thread, NULL);
  return 0;
}
