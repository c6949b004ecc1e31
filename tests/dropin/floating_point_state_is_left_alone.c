// The allocator must raise no floating-point exception, on any thread. Lockstep simulations test the flags,
// debug builds trap on them, and a new thread inherits the traps.
//
// flags: -Wl,--no-as-needed -lm

#include <fenv.h>
#include <malloc.h>

#include "case.h"

static void *use_heap(void *unused) {
  for (int i = 0; i < 4; i++) {
    churn();
    free(realloc(malloc(3 << 20), 7 << 20));
    usleep(30000);
  }
  malloc_trim(0);
  CHECK(!fetestexcept(FE_ALL_EXCEPT), "the allocator raised floating-point flags %#x",
        fetestexcept(FE_ALL_EXCEPT));
  return unused;
}

int main(void) {
  feclearexcept(FE_ALL_EXCEPT);
  feenableexcept(FE_ALL_EXCEPT);
  use_heap(NULL);
  run_thread(use_heap, NULL);
  return 0;
}
