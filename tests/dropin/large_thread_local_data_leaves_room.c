// A program with much thread-local data must be able to start threads. That data comes out of every thread's
// stack, an allocator's own thread included.

#include "case.h"

static _Thread_local char scratch[240 << 10];

int main(void) {
  scratch[0] = 1;
  CHECK(run_thread(churn_thread, scratch) == scratch, "the thread did not finish");
  usleep(100000);
  churn();
  return 0;
}
