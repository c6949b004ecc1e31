// A huge block may be freed with a guard page or MADV_DONTFORK still on it, and no later block inherits
// either. glibc unmaps such blocks, so emulators and drivers never undo what they set.

#include <sys/mman.h>

#include "case.h"

enum { SIZE = 40 << 20 };

static void free_guarded(char *block) {
  CHECK(block, "no block");
  size_t page = (size_t)sysconf(_SC_PAGESIZE);
  char *first_page = block + -(uintptr_t)block % page;
  CHECK(mprotect(first_page, page, PROT_NONE) == 0, "cannot guard a block");
  CHECK(madvise(first_page + SIZE / 2, page, MADV_DONTFORK) == 0, "cannot advise a block");
  free(block);
}

int main(void) {
  for (int round = 0; round < 4; round++) {
    // With threads, an allocator may be quicker to keep a buffer for the next use.
    if (round == 1) run_thread(churn_thread, NULL);
    free_guarded(round < 2 ? aligned_alloc((size_t)sysconf(_SC_PAGESIZE), SIZE) : filled_block(SIZE, 1));
    churn();
    char *block = filled_block(SIZE, 1);
    pid_t child = fork();
    if (child == 0) _exit(!filled_with(block, SIZE, 1));
    expect_success(child, "a child that reads a new block");
    free(block);
  }
  return 0;
}
