// What every benchmark shares: seeded randomness, game-like sizes, first writes, clocks and result lines.
// The benchmarks call plain malloc and know nothing of the allocator under them.
#pragma once

#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>

#define KIB ((size_t)1 << 10)
#define MIB ((size_t)1 << 20)
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

enum { SMALL_SIZE_COUNT = 4096, SMALLEST_PAGE_BYTES = 4096 };

typedef struct {
  uint64_t state;
} dice;

// A multiply and an add, so that choosing a size costs less than allocating it.
static inline uint32_t roll(dice *die) {
  die->state = die->state * 6364136223846793005ULL + 1442695040888963407ULL;
  return (uint32_t)(die->state >> 32);
}

static inline size_t roll_below(dice *die, size_t limit) {
  return (size_t)(((uint64_t)roll(die) * limit) >> 32);
}

static inline size_t roll_between(dice *die, size_t low, size_t high) {
  return low + roll_below(die, high - low + 1);
}

extern uint16_t small_sizes[SMALL_SIZE_COUNT];

// 16 to 1,024 bytes, nineteen in twenty of them at most 256, as games ask for.
static inline size_t roll_small_size(dice *die) {
  return small_sizes[roll_below(die, SMALL_SIZE_COUNT)];
}

_Noreturn void fail(const char *what);

// The kernel charges for memory when it is first written, so every page of the range is. Writing every byte
// would only add the same memset to each allocator's time.
static inline void write_pages(void *block, size_t from, size_t to) {
  volatile char *bytes = block;
  bytes[from] = 1;
  for (size_t at = from + SMALLEST_PAGE_BYTES; at < to; at += SMALLEST_PAGE_BYTES) bytes[at] = 1;
  bytes[to - 1] = 1;
}

static inline void *new_block(size_t size) {
  void *block = malloc(size);
  if (!block) fail("malloc");
  write_pages(block, 0, size);
  return block;
}

static inline void *grow_block(void *block, size_t old_size, size_t size) {
  void *grown = realloc(block, size);
  if (!grown) fail("realloc");
  write_pages(grown, old_size, size);
  return grown;
}

// Zeroed, resident memory from the kernel for a benchmark's own records, which no allocator should pay for.
void *new_records(size_t bytes);

// Blocks that are freed together. The list itself is records.
typedef struct {
  void **blocks;
  size_t count;
} block_list;

block_list new_block_list(size_t capacity);
void add_small_blocks(block_list *list, dice *die, size_t count);
void add_blocks(block_list *list, dice *die, size_t count, size_t smallest, size_t largest);
// Frees the `count` newest blocks, oldest first.
void free_blocks(block_list *list, size_t count);
void shuffle_blocks(block_list *list, dice *die);

// A level's mix, by bytes: a quarter small objects, and the rest meshes and textures of up to 2 MiB.
enum { LEVEL_BLOCKS_PER_MIB = 4096 };  // enough room in the list
void add_level_blocks(block_list *list, dice *die, size_t bytes);

// Allocates and frees `count` short-lived blocks in nested scopes, as a game's systems do in each frame.
void churn_temporaries(dice *die, size_t count);

pthread_t start_thread(void *(*body)(void *), void *argument);
// Games have audio and loader threads that mostly sleep, and allocators behave differently once there is one.
void start_sleeping_thread(void);

double now_us(void);
void sleep_us(long microseconds);
double resident_mib(void);
long faults_of_this_thread(void);

// Sorts `values` and gives the middle one.
double sort_for_median(double *values, size_t count);
void print_metric(const char *name, double value);
