// Synthetic tests that do nothing but allocate, write and free, as fast as they can.
#include <semaphore.h>
#include <stdio.h>
#include <string.h>

#include "bench.h"

// Each test gives the number of blocks that it allocated or resized.

static size_t small_churn(void) {
  enum { BLOCKS = 20000000 };
  churn_temporaries(&(dice){1}, BLOCKS);
  return BLOCKS;
}

static size_t random_lifetimes(void) {
  enum { SLOT_BITS = 16, BLOCKS = 7000000 };
  dice die = {2};
  block_list live = new_block_list(1 << SLOT_BITS);
  for (size_t i = 0; i < BLOCKS; i++) {
    // Low slots are chosen far more often, so most blocks die young and a few last the whole run.
    void **slot = &live.blocks[roll_below(&die, (size_t)1 << roll_between(&die, 4, SLOT_BITS))];
    free(*slot);
    *slot = new_block(roll_below(&die, 50) ? roll_small_size(&die) : roll_between(&die, KIB, 32 * KIB));
  }
  free_blocks(&(block_list){live.blocks, 1 << SLOT_BITS}, 1 << SLOT_BITS);
  return BLOCKS;
}

enum { BATCHES = 1200, BATCH_BLOCKS = 4000 };
static block_list queue[8];
static sem_t batches_made, batches_freed;

static void *consume(void *unused) {
  for (size_t i = 0; i < BATCHES; i++) {
    sem_wait(&batches_made);
    free_blocks(&queue[i % COUNT_OF(queue)], BATCH_BLOCKS);
    sem_post(&batches_freed);
  }
  return unused;
}

static size_t producer_consumer(void) {
  dice die = {3};
  for (size_t i = 0; i < COUNT_OF(queue); i++) queue[i] = new_block_list(BATCH_BLOCKS);
  sem_init(&batches_made, 0, 0);
  sem_init(&batches_freed, 0, COUNT_OF(queue));
  pthread_t consumer = start_thread(consume, NULL);
  for (size_t i = 0; i < BATCHES; i++) {
    sem_wait(&batches_freed);
    add_small_blocks(&queue[i % COUNT_OF(queue)], &die, BATCH_BLOCKS);
    sem_post(&batches_made);
  }
  pthread_join(consumer, NULL);
  return (size_t)BATCHES * BATCH_BLOCKS;
}

enum { JOB_TEMPORARIES = 5000, JOB_RESULTS = 1000 };

typedef struct {
  _Alignas(128) dice die;  // jobs share no cache line
  block_list results;      // outlive the thread that made them
  pthread_t thread;
} job;

static void *run_job(void *argument) {
  job *self = argument;
  free_blocks(&self->results, self->results.count);
  churn_temporaries(&self->die, JOB_TEMPORARIES);
  add_small_blocks(&self->results, &self->die, JOB_RESULTS);
  return NULL;
}

static size_t thread_churn(void) {
  enum { THREADS = 2400, AT_ONCE = 4 };
  job jobs[AT_ONCE];
  for (size_t i = 0; i < AT_ONCE; i++) jobs[i] = (job){.die = {i}, .results = new_block_list(JOB_RESULTS)};
  for (size_t i = 0; i < THREADS + AT_ONCE; i++) {
    job *next = &jobs[i % AT_ONCE];
    if (i >= AT_ONCE) pthread_join(next->thread, NULL);
    if (i < THREADS) next->thread = start_thread(run_job, next);
  }
  return (size_t)THREADS * (JOB_TEMPORARIES + JOB_RESULTS);
}

// Strings that grow by a few bytes and arrays that grow by half, side by side so that they get in each
// other's way.
static size_t realloc_growth(void) {
  enum { BUFFERS = 256, STEPS = 5000000 };
  struct {
    void *bytes;
    size_t size, final_size;
  } buffers[BUFFERS] = {0};
  dice die = {5};
  for (size_t step = 0; step < STEPS; step++) {
    size_t i = roll_below(&die, BUFFERS);
    int is_array = i % 4 == 0;
    if (buffers[i].size >= buffers[i].final_size) {
      free(buffers[i].bytes);
      buffers[i].bytes = NULL;
      buffers[i].size = 0;
      buffers[i].final_size = (size_t)32 << roll_below(&die, is_array ? 12 : 7);
    }
    size_t size = buffers[i].size + (is_array ? buffers[i].size / 2 + 16 : roll_between(&die, 1, 48));
    buffers[i].bytes = grow_block(buffers[i].bytes, buffers[i].size, size);
    buffers[i].size = size;
  }
  for (size_t i = 0; i < BUFFERS; i++) free(buffers[i].bytes);
  return STEPS;
}

static size_t large_blocks(void) {
  enum { BLOCKS = 1600 };
  void *live[32] = {0};
  dice die = {6};
  for (size_t i = 0; i < BLOCKS; i++) {
    void **slot = &live[roll_below(&die, COUNT_OF(live))];
    size_t at_least = 64 * KIB << roll_below(&die, 8);
    free(*slot);
    *slot = new_block(roll_between(&die, at_least, 2 * at_least));
  }
  free_blocks(&(block_list){live, COUNT_OF(live)}, COUNT_OF(live));
  return BLOCKS;
}

static const struct {
  const char *name;
  size_t (*run)(void);
} tests[] = {
    {"small", small_churn},    {"random", random_lifetimes}, {"producer", producer_consumer},
    {"threads", thread_churn}, {"realloc", realloc_growth},  {"large", large_blocks},
};

int main(int argc, char **argv) {
  for (size_t i = 0; argc == 2 && i < COUNT_OF(tests); i++) {
    if (strcmp(argv[1], tests[i].name) != 0) continue;
    double start = now_us();
    size_t blocks = tests[i].run();
    print_metric("ns_per_block", (now_us() - start) * 1e3 / (double)blocks);
    return 0;
  }
  fputs("usage: throughput TEST\ntests:", stderr);
  for (size_t i = 0; i < COUNT_OF(tests); i++) fprintf(stderr, " %s", tests[i].name);
  fputs("\n", stderr);
  return 2;
}
