// Under a limit on address space, the room of a huge block must be there for mmap as soon as free returns,
// also in a program with threads.

#include <sys/mman.h>
#include <sys/resource.h>

#include "case.h"

int main(void) {
  enum { HUGE_BYTES = 512 << 20 };
  run_thread(churn_thread, NULL);
  rlim_t limit = (rlim_t)status_field("VmSize:") * 1024 + HUGE_BYTES + HUGE_BYTES / 2;
  CHECK(setrlimit(RLIMIT_AS, &(struct rlimit){limit, limit}) == 0, "setrlimit failed");
  for (int i = 0; i < 20; i++) {
    void *block = malloc(HUGE_BYTES);
    CHECK(block, "malloc failed in round %d", i);
    free(block);
    block = mmap(NULL, HUGE_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(block != MAP_FAILED, "mmap failed in round %d", i);
    munmap(block, HUGE_BYTES);
  }
  return 0;
}
