// malloc must work with 8 KiB of stack on a fiber that moves from thread to thread, even as a thread's first
// allocation. Job systems run on such fibers; a stack walk there has little room and is outside the bounds of
// the thread's own stack.

#include <sys/mman.h>
#include <ucontext.h>

#include "case.h"

static ucontext_t fiber, scheduler;
static int slices, failures;

static void job(void) {
  void *held[21] = {NULL};
  for (;;) {
    for (int i = 0; i < 21; i++) {
      void *p = malloc((size_t)16 << i);
      failures += !p;
      free(held[i]);
      held[i] = p;
    }
    slices++;
    swapcontext(&fiber, &scheduler);
  }
}

static void *run_slice(void *unused) {
  swapcontext(&scheduler, &fiber);
  return unused;
}

int main(void) {
  enum { GUARD = 1 << 20, STACK = 8192 };
  char *area = mmap(NULL, 2 * GUARD + STACK, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  CHECK(area != MAP_FAILED && mprotect(area + GUARD, STACK, PROT_READ | PROT_WRITE) == 0, "no fiber stack");
  memset(area + GUARD, 0xa5, STACK);
  getcontext(&fiber);
  fiber.uc_stack = (stack_t){.ss_sp = area + GUARD, .ss_size = STACK};
  makecontext(&fiber, job, 0);
  for (int i = 0; i < 8; i++) {
    run_thread(run_slice, NULL);
  }
  CHECK(slices == 8 && failures == 0, "%d of 8 slices ran and %d allocations failed", slices, failures);
  return 0;
}
