// A running program that limits itself to 1 GiB of address space must still be able to allocate, map and
// start threads. Room that the allocator reserved earlier counts against the limit.

#include <sys/mman.h>
#include <sys/resource.h>

#include "case.h"

int main(void) {
  churn();
  run_thread(churn_thread, NULL);
  CHECK(setrlimit(RLIMIT_AS, &(struct rlimit){1 << 30, 1 << 30}) == 0, "setrlimit failed");
  CHECK(malloc(256 << 20), "no block of 256 MiB, with %ld MiB mapped", status_field("VmSize:") / 1024);
  CHECK(mmap(NULL, 256 << 20, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != MAP_FAILED,
        "no mapping of 256 MiB, with %ld MiB mapped", status_field("VmSize:") / 1024);
  pthread_t threads[4];
  for (size_t i = 0; i < LENGTH(threads); i++) threads[i] = start_thread(churn_thread, NULL);
  for (size_t i = 0; i < LENGTH(threads); i++) pthread_join(threads[i], NULL);
  return 0;
}
