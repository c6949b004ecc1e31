// usage: plant SEED COUNT always|end|start
// Plants misuses of random kinds, sizes, alignments and offsets amid correct traffic on two threads, and
// prints "KIND BYTES OFFSET" for each. `always` plants what docs/check.md says is always caught; the
// others add what a guard page on that side stops.

#include <malloc.h>
#include <stdatomic.h>

#include "check/frames.h"

// libc may not have it, and poolhall does.
void free_sized(void *block, size_t size) __attribute__((weak));

enum { SENTINEL_BYTES = 8, FILLED_BYTES = 128 << 10, PATH_BITS = 11, POOL_BLOCKS = 256 };

static _Thread_local unsigned seed;
static bool guarded, guard_at_end;
static _Atomic(char *) pool[POOL_BLOCKS];
static _Atomic bool done;
static void *volatile kept[1 << PATH_BITS];

static size_t below(size_t limit) {
  return (size_t)rand_r(&seed) % limit;
}

static size_t random_size(unsigned most_bits) {
  return below((size_t)2 << below(most_bits));
}

// Blocks pass between the threads, and every byte that was asked for is written.
static void use_correctly(void) {
  size_t size = random_size(below(64) ? 9 : 18) + 1;
  char *block = atomic_exchange(&pool[below(POOL_BLOCKS)], NULL);
  if (below(2)) {
    block = realloc(block, size);
  } else {
    free(block);
    block = below(8) ? malloc(size) : memalign((size_t)16 << below(10), size);
  }
  CHECK(malloc_usable_size(block) == size, "%zu bytes are usable of %zu", malloc_usable_size(block), size);
  memset(block, (int)below(256), size);
  free(atomic_exchange(&pool[below(POOL_BLOCKS)], block));
}

static void *traffic(void *first_seed) {
  seed = (unsigned)(uintptr_t)first_seed;
  while (!done) use_correctly();
  return NULL;
}

static char *random_block(size_t size, size_t *alignment) {
  *alignment = 16;
  switch (below(4)) {
    case 0:
      *alignment <<= below(guarded ? 9 : 13);
      return memalign(*alignment, size);
    case 1:
      return calloc(size, 1);
    case 2:
      return realloc(malloc(guarded ? 0 : below(2 * size + 1)), size);
    default:
      return malloc(size);
  }
}

// No pattern of the checker's is a letter.
static void poke(char *at) {
  *(volatile char *)at = (char)('a' + below(26));
}

static void expect(const char *kind, size_t size, long offset) {
  printf("%s %zu %ld\n", kind, size, offset);
}

static void end_somehow(char *block, size_t number) {
  size_t how = below(3);
  if (how == 0) free(block);
  if (how == 1) free(realloc(block, random_size(16) + 1));
  if (how == 2) kept[number] = block;
}

static void free_somehow(void *pointer) {
  free(below(2) ? pointer : realloc(pointer, 8));
}

static void plant_at_guard_page(char *block, size_t size, size_t alignment) {
  size_t page = (size_t)getpagesize();
  long offset = (long)below(size);
  const char *kind = "use-after-free";
  bool stale = below(2);
  if (stale) {
    free(block);
  } else if (guard_at_end) {
    kind = "overrun";
    offset = (long)((size + alignment - 1) / alignment * alignment + below(page));
  } else {
    kind = "underrun";
    offset = -1 - (long)below(page);
  }
  if (below(2)) {
    poke(block + offset);
  } else {
    (void)*(volatile char *)(block + offset);
  }
  expect(kind, size, offset);
  if (!stale) free(block);
}

static void plant_wild_free(void) {
  static char global[256];
  char local[256] = "";
  char *places[] = {global, local, (char *)"a literal, such as a game may free", (char *)4096, (char *)-4096};
  free_somehow(places[below(LENGTH(places))] + below(2) * 16 + below(2) * below(16));
  expect("wild-free", 0, 0);
}

static void plant_one(size_t number) {
  size_t size = random_size(20) + 1;
  size_t alignment;
  char *block = random_block(size, &alignment);
  long offset = 0;
  switch (below(guarded ? 12 : 7)) {
    case 0:
      offset = (long)(size + below(SENTINEL_BYTES));
      poke(block + offset);
      end_somehow(block, number);
      return expect("overrun", size, offset);
    case 1:
      offset = -1 - (long)below(SENTINEL_BYTES);
      poke(block + offset);
      end_somehow(block, number);
      return expect("underrun", size, offset);
    case 2:
      offset = (long)below(size < FILLED_BYTES ? size : FILLED_BYTES);
      free(block);
      poke(block + offset);
      return expect("use-after-free", size, offset);
    case 3:
      free(block);
      for (size_t step = below(20); step; step--) use_correctly();
      free_somehow(block);
      return expect("double-free", size, 0);
    case 4:
      // An aligned pointer may be that of a block which lay there before, and is then a double free.
      offset = (1 + (long)below(size)) | 1;
      // One past the end of a block may lie in a guard page, or in nothing.
      if (offset >= (long)size) return free(block);
      free_somehow(block + offset);
      free(block);
      return expect("interior-free", size, offset);
    case 5:
      free_sized(block, below(2) ? below(size) : size + 1 + below(64));
      return expect("wrong-size", size, 0);
    case 6:
      free(block);
      return plant_wild_free();
    default:
      plant_at_guard_page(block, size, alignment);
  }
}

// Errors from one stack are folded, so each is planted at the end of a path of its own.
FRAME void descend(size_t number, int depth) {  // NOLINT(misc-no-recursion)
  if (depth == PATH_BITS) {
    plant_one(number);
  } else if (number >> depth & 1) {
    descend(number, depth + 1);
    __asm__ volatile("nop");
  } else {
    descend(number, depth + 1);
  }
  NO_TAIL_CALL();
}

int main(int count, char **arguments) {
  CHECK(count == 4, "usage: plant SEED COUNT always|end|start");
  seed = (unsigned)strtoul(arguments[1], NULL, 10);
  size_t plants = strtoul(arguments[2], NULL, 10) % LENGTH(kept);
  guarded = strcmp(arguments[3], "always") != 0;
  guard_at_end = strcmp(arguments[3], "end") == 0;
  pthread_t other;
  // The other thread would use up the quarantine while this one waited for a processor, so it works first.
  pthread_create(&other, NULL, traffic, (void *)(uintptr_t)~seed);
  for (size_t step = 0; step < 20 * plants; step++) use_correctly();
  done = true;
  pthread_join(other, NULL);
  for (size_t number = 0; number < plants; number++) {
    descend(number, 0);
    for (size_t step = below(20); step; step--) use_correctly();
  }
}
