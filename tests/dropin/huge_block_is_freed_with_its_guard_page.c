// A huge block may be freed with a guard page or MADV_DONTFORK still on it, and no later block inherits
// either. glibc unmaps such blocks, so emulators and drivers never undo what they set.

#include <sys/mman.h>

#include "case.h"

enum { SIZE = 40 << 20 };

int main(void) {
  size_t page = (size_t)sysconf(_SC_PAGESIZE);
  for (int round = 0; round < 3; round++) {
    char *block = aligned_alloc(page, SIZE);
    CHECK(block && mprotect(block, page, PROT_NONE) == 0, "cannot guard a block");
    CHECK(madvise(block + SIZE / 2, page, MADV_DONTFORK) == 0, "cannot advise a block");
    free(block);
    churn();
    block = filled_block(SIZE, 1);
    pid_t child = fork();
    if (child == 0) _exit(!filled_with(block, SIZE, 1));
    expect_success(child, "a child that reads a new block");
    free(block);
  }
  return 0;
}
