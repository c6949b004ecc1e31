// With address randomisation off, a program with one thread must get the same addresses in every run.
// Debuggers turn it off so that a watchpoint set in one run holds in the next.

#include <sys/personality.h>

#include "case.h"

int main(int argc, char **argv) {
  (void)argv;
  uintptr_t digests[2] = {0};
  if (argc > 1) {
    for (int i = 0; i < 2000; i++) {
      void *block = filled_block((size_t)16 << i % 14, 1);
      digests[0] = digests[0] * 31 + (uintptr_t)block;
      if (i % 3) free(block);
    }
    return write(1, digests, sizeof *digests) != sizeof *digests;
  }
  if (personality(ADDR_NO_RANDOMIZE) < 0) SKIP("randomisation cannot be turned off here");
  int ends[2];
  CHECK(pipe(ends) == 0 && dup2(ends[1], 1) == 1, "cannot make a pipe");
  for (int i = 0; i < 2; i++) expect_success(start_self("child"), "a run without randomisation");
  CHECK(read(ends[0], digests, sizeof digests) == sizeof digests && digests[0] == digests[1],
        "two runs got different addresses");
  return 0;
}
