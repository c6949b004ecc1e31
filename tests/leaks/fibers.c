// Loses blocks of many sizes in every way, each as the last deed of a fiber that then waits for ever.
// Prints their bytes and their number.
#include <malloc.h>
#include <ucontext.h>

#include "planted.h"

enum { BY_MALLOC, BY_CALLOC, ALIGNED, PAGE_ALIGNED, BY_POSIX_MEMALIGN, SHRUNK_A_LITTLE, SHRUNK, GROWN, WAYS };
// Check guards a stack's first blocks, and some work is done once in hundreds of calls.
enum { REPEATS = 6, SMALL_REPEATS = 150, SMALL_BYTES_MAX = 1000 };

static size_t size;
static ucontext_t home, fiber;

FRAME void lose(int way) {
  static void *volatile aligned;
  if (way == BY_MALLOC) LOSE(size);
  if (way == BY_CALLOC) USE(calloc(size, 1));
  if (way == ALIGNED) USE(memalign(64, size));
  if (way == PAGE_ALIGNED) USE(memalign(8192, size));
  if (way == BY_POSIX_MEMALIGN) CHECK(posix_memalign((void **)&aligned, 32, size) == 0);
  if (way == SHRUNK_A_LITTLE) USE(realloc(malloc(size + 1), size));
  if (way == SHRUNK) USE(realloc(malloc(size * 5), size));
  if (way == GROWN) USE(realloc(malloc(size / 5), size));
  aligned = NULL;
}

FRAME void lose_and_yield(int way) {
  lose(way);
  swapcontext(&fiber, &home);
}

FRAME void leave_fiber_waiting(int way) {
  enum { STACK_BYTES = 1 << 15 };
  getcontext(&fiber);
  fiber.uc_stack = (stack_t){.ss_sp = map_memory(STACK_BYTES), .ss_size = STACK_BYTES};
  makecontext(&fiber, (void (*)(void))lose_and_yield, 1, way);
  swapcontext(&home, &fiber);
  memset(&fiber, 0, sizeof fiber);
}

int main(void) {
  static const size_t sizes[] = {10, 106, 640, 2001, 7000, 40000, 200000, 1500000};
  size_t bytes = 0;
  size_t blocks = 0;
  for (size_t each = 0; each < sizeof sizes / sizeof *sizes; each++) {
    size = sizes[each];
    for (int turn = 0; turn < WAYS * (size <= SMALL_BYTES_MAX ? SMALL_REPEATS : REPEATS); turn++, blocks++) {
      leave_fiber_waiting(turn % WAYS);
      bytes += size;
    }
  }
  printf("%zu %zu\n", bytes, blocks);
  scrub();
  return 0;
}
