// Loses a block from each call of the malloc family, and from unusual stacks.
#include <malloc.h>
#include <ucontext.h>

#include "planted.h"

#define LOSER(name, call) \
  FRAME void name(void) { \
    USE(call);            \
  }

FRAME void *first_sized(size_t size) {
  void *block = malloc(size);
  USE(block);
  return block;
}

LOSER(by_calloc, calloc(7, 11))
LOSER(by_memalign, memalign(256, 101))
LOSER(by_aligned_alloc, aligned_alloc(1 << 20, 102))
LOSER(by_valloc, valloc(103))
LOSER(by_reallocarray, reallocarray(first_sized(8), 13, 8))
LOSER(by_realloc_of_null, realloc(NULL, 105))
LOSER(by_realloc_in_place, realloc(first_sized(107), 106))
LOSER(by_realloc_to_large, realloc(realloc(first_sized(10), 50000), 300000007))
LOSER(by_realloc_to_small, realloc(first_sized(9000000), 108))
LOSER(by_realloc_to_nothing, realloc(first_sized(109), 0))
LOSER(by_malloc_of_nothing, malloc(0))

FRAME void by_posix_memalign(void) {
  void *block;
  CHECK(posix_memalign(&block, 64, 110) == 0);
  CHECK(malloc_usable_size(block) == 110);
}

FRAME void after_failed_realloc(void) {
  volatile size_t impossible = (size_t)-1 / 4 * 3;
  CHECK(!realloc(first_sized(111), impossible));
  CHECK(!realloc(first_sized(111000), impossible));
}

FRAME void with_overrun(void) {
  volatile size_t written = 112 + 8;
  USE(memset(malloc(112), 0xff, written));
}

FRAME void descend(int depth) {
  if (depth) {
    descend(depth - 1);
  } else {
    LOSE(113);
  }
  NO_TAIL_CALL();
}

LOSER(on_fiber, malloc(114))

FRAME void run_fiber(void) {
  enum { STACK_BYTES = 8192 };
  static ucontext_t home, fiber;
  getcontext(&fiber);
  void *stack = map_memory(STACK_BYTES);
  fiber.uc_stack = (stack_t){.ss_sp = stack, .ss_size = STACK_BYTES};
  fiber.uc_link = &home;
  makecontext(&fiber, on_fiber, 0);
  swapcontext(&home, &fiber);
  memset(stack, 0, STACK_BYTES);
}

FRAME void in_handler(int number) {
  (void)number;
  LOSE(115);
}

int main(void) {
  run_fiber();
  by_calloc();
  by_memalign();
  by_aligned_alloc();
  by_valloc();
  by_reallocarray();
  by_realloc_of_null();
  by_realloc_in_place();
  by_realloc_to_large();
  by_realloc_to_small();
  by_realloc_to_nothing();
  by_malloc_of_nothing();
  by_posix_memalign();
  after_failed_realloc();
  with_overrun();
  descend(200);
  signal(SIGUSR1, in_handler);
  raise(SIGUSR1);
  scrub();
  return 0;
}
