// Signal handlers allocate while their threads are anywhere inside poolhall, and another thread forks.
#include <stdatomic.h>
#include <stdbool.h>
#include <sys/time.h>
#include <sys/wait.h>

#include "planted.h"

enum { THREADS = 3, FORKS = 100, SIGNAL_AFTER_US = 200 };

// This bounds the number of stacks, however long the forks take.
enum { DEPTH = 16 };

static atomic_bool done;
static _Thread_local unsigned paths;

// Each path is a new stack, which takes the tables' lock. No thread's cache has such a block, so it takes a
// lock of the heap's too. A cached one could go to both a handler and its thread, as on glibc.
FRAME void descend(unsigned path, int depth) {
  if (depth == 0) {
    free(aligned_alloc(8192, 8));
  } else if (path >> depth & 1) {
    descend(path, depth - 1);
    USE(1);
  } else {
    descend(path, depth - 1);
    USE(2);
  }
}

// One at a time, so that the threads get on however slow a handler is.
static void ask_for_signal(void) {
  setitimer(ITIMER_REAL, &(struct itimerval){.it_value = {0, SIGNAL_AFTER_US}}, NULL);
}

static void allocate_in_handler(int number) {
  (void)number;
  descend(paths += 2, DEPTH);
  ask_for_signal();
}

static void set_blocked(int how) {
  sigset_t alarm;
  sigemptyset(&alarm);
  sigaddset(&alarm, SIGALRM);
  pthread_sigmask(how, &alarm, NULL);
}

static void *allocate(void *unused) {
  set_blocked(SIG_UNBLOCK);
  while (!done) descend(paths += 2, DEPTH);
  set_blocked(SIG_BLOCK);
  return unused;
}

int main(void) {
  set_blocked(SIG_BLOCK);
  signal(SIGALRM, allocate_in_handler);
  pthread_t threads[THREADS];
  for (int each = 0; each < THREADS; each++) threads[each] = start_thread(allocate, NULL);
  // The first handler that falls back on glibc's allocator should meet a fork too.
  usleep(3000);
  ask_for_signal();
  for (int each = 0; each < FORKS; each++) {
    if (fork() == 0) {
      allocate_in_handler(0);
      raise(SIGKILL);  // so that it makes no report
    }
    CHECK(wait(NULL) > 0);
  }
  done = true;
  for (int each = 0; each < THREADS; each++) pthread_join(threads[each], NULL);
  return 0;
}
