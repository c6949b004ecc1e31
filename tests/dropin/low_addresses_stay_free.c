// The heap must keep out of the addresses that are free on glibc, below the executable. Emulators and
// runtimes map their guests' memory there at fixed places, some without looking.

#include <sys/mman.h>
#include <sys/resource.h>

#include "case.h"

int main(void) {
#ifdef __x86_64__
  struct rlimit stack, space;
  getrlimit(RLIMIT_STACK, &stack);
  getrlimit(RLIMIT_AS, &space);
  if (stack.rlim_cur == RLIM_INFINITY || space.rlim_cur != RLIM_INFINITY)
    SKIP("limits change the layout here");
  filled_block(100, 1);
  run_thread(churn_thread, NULL);
  uintptr_t start = 1 << 20, end = 0x550000000000;
  void *guest = mmap((void *)start, end - start, PROT_NONE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED_NOREPLACE, -1, 0);
  CHECK(guest == (void *)start, "the addresses below the executable are taken; a block is at %p",
        malloc(100));
  churn();
  return 0;
#else
  SKIP("the addresses are for x86-64 only");
#endif
}
