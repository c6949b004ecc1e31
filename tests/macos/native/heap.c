// What a program may expect of malloc on macOS. Without an argument it lists its cases; with one it runs
// that.

#include <errno.h>
#include <malloc/malloc.h>
#include <stdint.h>
#include <sys/wait.h>

#include "leaks/planted.h"

static const size_t sizes[] = {0, 1, 48, 1000, 20000, 100000, 3 << 20, 70 << 20};
#define EACH_SIZE for (const size_t *size = sizes; size < sizes + sizeof sizes / sizeof *sizes; size++)

static int is_poolhalls(const void *block) {
  malloc_zone_t *zone = malloc_zone_from_ptr(block);
  return zone && zone->zone_name && strcmp(zone->zone_name, "poolhall") == 0;
}

static void every_call_reaches_poolhall(void) {
  EACH_SIZE {
    void *aligned = NULL;
    CHECK(posix_memalign(&aligned, 256, *size) == 0 && (uintptr_t)aligned % 256 == 0);
    void *blocks[] = {malloc(*size), calloc(1, *size), realloc(NULL, *size), valloc(*size), aligned};
    for (size_t at = 0; at < sizeof blocks / sizeof *blocks; at++) {
      CHECK(is_poolhalls(blocks[at]) && malloc_size(blocks[at]) >= *size);
      free(blocks[at]);
    }
  }
}

static void system_libraries_allocate_from_poolhall(void) {
  char *copy = strdup("text");
  CHECK(is_poolhalls(copy));
  free(copy);
}

static void only_the_start_of_a_block_has_a_size(void) {
  static char data[64];
  char *small = malloc(64);
  char *big = malloc(1 << 20);
  CHECK(!malloc_size(data) && !malloc_size(&small) && !malloc_size(small + 16) && !malloc_size(big + 16384));
  free(small);
  free(big);
}

static void blocks_of_other_zones_stay_there(void) {
  malloc_zone_t *zone = malloc_create_zone(0, 0);
  char *block = realloc(memcpy(malloc_zone_malloc(zone, 5), "text", 5), 5000);
  CHECK(malloc_zone_from_ptr(block) == zone && malloc_size(block) >= 5000 && strcmp(block, "text") == 0);
  free(block);
  free(malloc_zone_malloc(malloc_default_zone(), 100));
}

static void the_default_zone_takes_blocks_from_malloc(void) {
  char *block = malloc_zone_realloc(malloc_default_zone(), strdup("text"), 5000);
  CHECK(strcmp(block, "text") == 0);
  malloc_zone_free(malloc_default_zone(), block);
}

static void edges_are_libmallocs(void) {
  void *smallest = realloc(malloc(100), sizes[0]);
  CHECK(smallest);
  free(smallest);
  CHECK(!aligned_alloc(64, sizes[3]) && errno == EINVAL);
  CHECK(!malloc(SIZE_MAX - sizes[1]) && errno == ENOMEM);
}

static void growing_keeps_the_contents(void) {
  enum { STEP = 1 << 20, STEPS = 200 };
  char *block = malloc(1);
  for (size_t step = 0; step < STEPS; step++) {
    block = reallocf(block, (step + 1) * STEP);
    block[step * STEP] = (char)step;
  }
  for (size_t step = 0; step < STEPS; step++) CHECK(block[step * STEP] == (char)step);
  free(block);
}

static void returned_memory_comes_back_zeroed(void) {
  EACH_SIZE {
    free(memset(malloc(*size), 1, *size));
    malloc_zone_pressure_relief(NULL, 0);
    char *block = calloc(1, *size);
    CHECK(!memchr(block, 1, *size));
    free(block);
  }
}

static pthread_key_t key;

static void allocate_in_every_round(void *block) {
  free(block);
  pthread_setspecific(key, malloc(100));
}

static void *end_slowly(void *unused) {
  allocate_in_every_round(unused);
  return NULL;
}

static void threads_allocate_as_they_end(void) {
  pthread_key_create(&key, allocate_in_every_round);
  for (int thread = 0; thread < 500; thread++) pthread_join(start_thread(end_slowly, NULL), NULL);
}

static void *churn(void *unused) {
  for (size_t turn = 0;; turn++) free(malloc(turn % 200 * 1000));
  return unused;
}

static void fork_is_safe_among_threads(void) {
  for (int thread = 0; thread < 3; thread++) start_thread(churn, NULL);
  for (int turn = 0; turn < 50; turn++) {
    if (fork() == 0) {
      EACH_SIZE free(malloc(*size));
      _exit(0);
    }
    int status = 1;
    CHECK(wait(&status) > 0 && status == 0);
  }
}

#define CASE(name)            \
  if (count < 2) puts(#name); \
  if (count == 2 && strcmp(arguments[1], #name) == 0) (name)()

int main(int count, char **arguments) {
  CASE(every_call_reaches_poolhall);
  CASE(system_libraries_allocate_from_poolhall);
  CASE(only_the_start_of_a_block_has_a_size);
  CASE(blocks_of_other_zones_stay_there);
  CASE(the_default_zone_takes_blocks_from_malloc);
  CASE(edges_are_libmallocs);
  CASE(growing_keeps_the_contents);
  CASE(returned_memory_comes_back_zeroed);
  CASE(threads_allocate_as_they_end);
  CASE(fork_is_safe_among_threads);
}
