// Two thousand threads that each hold a few small blocks must fit in modest memory, and their blocks must
// outlive them. Servers keep a thread per player.

#include <stdbool.h>

#include "case.h"

enum { THREADS = 2000, BLOCKS = 8 };
static void *blocks[THREADS][BLOCKS];
static pthread_barrier_t barrier;

static void *hold_blocks(void *index) {
  for (int i = 0; i < BLOCKS; i++)
    blocks[(size_t)index][i] = filled_block((size_t)16 << i, (int)(size_t)index);
  pthread_barrier_wait(&barrier);
  pthread_barrier_wait(&barrier);
  return NULL;
}

int main(void) {
  static pthread_t threads[THREADS];
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, 128 << 10);
  pthread_barrier_init(&barrier, NULL, THREADS + 1);
  long before = resident_mib();
  for (size_t i = 0; i < THREADS; i++)
    if (pthread_create(&threads[i], &attributes, hold_blocks, (void *)i) != 0)
      SKIP("only %zu threads are allowed here", i);
  pthread_barrier_wait(&barrier);
  long grown = resident_mib() - before;
  // The heap needs about 50 MiB here. A tool adds from 30 to 120, differently in each run.
  bool has_tool = getenv("POOLHALL_LEAKS") || getenv("POOLHALL_CHECK") || getenv("POOLHALL_FRAMES");
  CHECK(grown < (has_tool ? 320 : 128), "%ld MiB are resident for 8 MiB of blocks in %d threads", grown,
        THREADS);
  pthread_barrier_wait(&barrier);
  for (size_t i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
  churn();
  for (int i = 0; i < THREADS; i++)
    for (int j = 0; j < BLOCKS; j++) {
      CHECK(filled_with(blocks[i][j], (size_t)16 << j, i), "a block changed after thread %d ended", i);
      free(blocks[i][j]);
    }
  return 0;
}
