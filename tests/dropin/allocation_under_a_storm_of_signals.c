// Signals that interrupt a thread's wait for the allocator must not let it in early, nor change errno.
// Profilers and collectors send thousands a second, without SA_RESTART.

#include <sys/time.h>

#include "traffic.h"

static atomic_int received;

static void count(int signal_number) {
  (void)signal_number;
  atomic_fetch_add(&received, 1);
}

int main(void) {
  sigaction(SIGALRM, &(struct sigaction){.sa_handler = count}, NULL);
  start_traffic();
  setitimer(ITIMER_REAL, &(struct itimerval){{0, 100}, {0, 100}}, NULL);
  while (atomic_load(&received) < 2000) {
    errno = EDOM;
    swap_blocks();
    CHECK(errno == EDOM, "an interrupted allocation set errno to %d", errno);
  }
  stop_traffic();
  return 0;
}
