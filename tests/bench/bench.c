// The parts of bench.h that need not be inlined.
#include "bench.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

uint16_t small_sizes[SMALL_SIZE_COUNT];

__attribute__((constructor)) static void fill_small_sizes(void) {
  dice die = {1};
  for (size_t i = 0; i < SMALL_SIZE_COUNT; i++) {
    size_t percent = roll_below(&die, 100);
    size_t largest = percent < 55 ? 64 : percent < 80 ? 128 : percent < 94 ? 256 : 1024;
    small_sizes[i] = (uint16_t)(8 * roll_between(&die, 2, largest / 8));
  }
}

void fail(const char *what) {
  perror(what);
  exit(EXIT_FAILURE);
}

void *new_records(size_t bytes) {
  void *records = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (records == MAP_FAILED) fail("mmap");
  memset(records, 0, bytes);  // faults it in
  return records;
}

block_list new_block_list(size_t capacity) {
  return (block_list){.blocks = new_records(capacity * sizeof(void *))};
}

void add_small_blocks(block_list *list, dice *die, size_t count) {
  dice local = *die;
  void **blocks = list->blocks + list->count;
  for (size_t i = 0; i < count; i++) blocks[i] = new_block(roll_small_size(&local));
  list->count += count;
  *die = local;
}

void add_blocks(block_list *list, dice *die, size_t count, size_t smallest, size_t largest) {
  dice local = *die;
  void **blocks = list->blocks + list->count;
  for (size_t i = 0; i < count; i++) blocks[i] = new_block(roll_between(&local, smallest, largest));
  list->count += count;
  *die = local;
}

void free_blocks(block_list *list, size_t count) {
  list->count -= count;
  void **blocks = list->blocks + list->count;
  for (size_t i = 0; i < count; i++) free(blocks[i]);
}

void shuffle_blocks(block_list *list, dice *die) {
  for (size_t left = list->count; left > 1; left--) {
    size_t other = roll_below(die, left);
    void *block = list->blocks[other];
    list->blocks[other] = list->blocks[left - 1];
    list->blocks[left - 1] = block;
  }
}

void add_level_blocks(block_list *list, dice *die, size_t bytes) {
  while (bytes > 0) {
    size_t odds = roll_below(die, 40000);
    size_t size = odds == 0    ? roll_between(die, 512 * KIB, 2 * MIB)
                  : odds < 200 ? roll_between(die, 4 * KIB, 80 * KIB)
                               : roll_small_size(die);
    if (size > bytes) size = bytes;
    list->blocks[list->count++] = new_block(size);
    bytes -= size;
  }
}

void churn_temporaries(dice *die, size_t count) {
  enum { DEEPEST = 1000 };
  void *blocks[DEEPEST] = {0};
  block_list live = {blocks, 0};
  while (count > 0) {
    size_t entered = roll_between(die, 1, DEEPEST - live.count);
    if (entered > count) entered = count;
    add_small_blocks(&live, die, entered);
    count -= entered;
    free_blocks(&live, roll_between(die, 1, live.count));
  }
  free_blocks(&live, live.count);
}

pthread_t start_thread(void *(*body)(void *), void *argument) {
  pthread_t thread;
  if (pthread_create(&thread, NULL, body, argument) != 0) fail("pthread_create");
  return thread;
}

static void *sleep_for_ever(void *unused) {
  for (;;) pause();
  return unused;
}

void start_sleeping_thread(void) {
  pthread_detach(start_thread(sleep_for_ever, NULL));
}

double now_us(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec * 1e6 + (double)now.tv_nsec / 1e3;
}

void sleep_us(long microseconds) {
  nanosleep(&(struct timespec){microseconds / 1000000, microseconds % 1000000 * 1000}, NULL);
}

// Avoids stdio, whose allocations would give the allocator a turn that an idle game does not.
double resident_mib(void) {
  char text[128] = {0};
  int file = open("/proc/self/statm", O_RDONLY);
  if (file < 0 || read(file, text, sizeof text - 1) <= 0) fail("/proc/self/statm");
  close(file);
  double pages = strtod(text + strcspn(text, " "), NULL);
  return pages * (double)sysconf(_SC_PAGESIZE) / (double)MIB;
}

long faults_of_this_thread(void) {
  struct rusage usage;
  getrusage(RUSAGE_THREAD, &usage);
  return usage.ru_minflt + usage.ru_majflt;
}

static int ascending(const void *left, const void *right) {
  double a = *(const double *)left;
  double b = *(const double *)right;
  return (a > b) - (a < b);
}

double sort_for_median(double *values, size_t count) {
  qsort(values, count, sizeof *values, ascending);
  return values[count / 2];
}

void print_metric(const char *name, double value) {
  printf("poolhall-metric %s %.2f\n", name, value);
}
