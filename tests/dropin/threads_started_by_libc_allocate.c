// Threads that libc starts itself, here for a timer, must share the heap safely with main and strand nothing.
// No wrapper of pthread_create sees them come or go.

#include <semaphore.h>
#include <time.h>

#include "traffic.h"

static sem_t finished;

static void on_timer(union sigval unused) {
  (void)unused;
  swap_blocks();
  sem_post(&finished);
}

int main(void) {
  timer_t timer;
  sem_init(&finished, 0, 0);
  struct sigevent event = {.sigev_notify = SIGEV_THREAD, .sigev_notify_function = on_timer};
  CHECK(timer_create(CLOCK_MONOTONIC, &event, &timer) == 0, "timer_create failed");
  long before = resident_mib();
  for (int i = 0; i < 300; i++) {
    timer_settime(timer, 0, &(struct itimerspec){.it_value = {0, 1}}, NULL);
    for (int j = 0; j < 4; j++) swap_blocks();
    sem_wait(&finished);
  }
  long grown = resident_mib() - before;
  CHECK(grown < 96, "%ld MiB are resident after 300 timer threads", grown);
  return 0;
}
