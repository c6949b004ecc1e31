// A real-time thread that finds the allocator busy must sleep, not spin or yield. Audio threads run under
// SCHED_FIFO; one that spins on a lock held by an ordinary thread on the same processor keeps that thread
// from ever releasing it.

#include <sched.h>
#include <stdatomic.h>
#include <sys/resource.h>

#include "case.h"

static _Atomic(void *) shared[64];
static atomic_bool stop;

static void swap_blocks(void) {
  for (int i = 0; i < 64; i++) {
    void *p = malloc((size_t)16 << i % 16);
    CHECK(p, "malloc failed");
    free(atomic_exchange(&shared[i], p));
  }
}

static void *ordinary(void *unused) {
  while (!atomic_load(&stop)) swap_blocks();
  return unused;
}

static void spun(int signal_number) {
  static const char text[] = "the real-time thread ran for 200 ms without sleeping\n";
  (void)signal_number;
  (void)!write(2, text, sizeof text - 1);
  _exit(1);
}

int main(void) {
  cpu_set_t one;
  CPU_ZERO(&one);
  CPU_SET(sched_getcpu(), &one);
  CHECK(sched_setaffinity(0, sizeof one, &one) == 0, "cannot keep to one processor");
  pthread_t thread = start_thread(ordinary, NULL);

  signal(SIGXCPU, spun);
  if (setrlimit(RLIMIT_RTTIME, &(struct rlimit){200000, 400000}) != 0 ||
      pthread_setschedparam(pthread_self(), SCHED_FIFO, &(struct sched_param){.sched_priority = 1}) != 0) {
    SKIP("real-time scheduling is not allowed here");
  }
  for (int i = 0; i < 400; i++) {
    usleep(500);
    swap_blocks();
  }
  atomic_store(&stop, 1);
  pthread_join(thread, NULL);
  return 0;
}
