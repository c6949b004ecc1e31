// A thread with a cancellation pending must get through every heap call, and through starting a thread. One
// that is cancelled inside the allocator leaves its locks held.

#include <malloc.h>

#include "case.h"

static bool got_through;
static pthread_t second;

static void free_block(void *block) {
  free(block);
  churn();
}

static void *work(void *unused) {
  pthread_cancel(pthread_self());
  churn();
  free(realloc(calloc(40, 1 << 20), 90 << 20));
  malloc_trim(0);
  mallinfo2();
  second = start_thread(churn_thread, NULL);
  got_through = true;
  pthread_cleanup_push(free_block, malloc(100));
  pthread_testcancel();
  pthread_cleanup_pop(0);
  return unused;
}

int main(void) {
  for (int i = 0; i < 3; i++) {
    got_through = false;
    CHECK(run_thread(work, NULL) == PTHREAD_CANCELED, "the cancellation was lost");
    CHECK(got_through, "the thread was cancelled inside the allocator");
    pthread_join(second, NULL);
  }
  return 0;
}
