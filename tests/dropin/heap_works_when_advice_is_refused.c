// When a filter makes madvise and mremap fail, realloc must still work and calloc must still give zeros.
// Container profiles and emulated kernels refuse such calls, from before the program starts.

#include <malloc.h>

#include "sandbox.h"

#define REFUSE(name) ON_CALL(name, SECCOMP_RET_ERRNO | ENOSYS)

static void *use_heap(void *unused) {
  for (size_t size = 4096; size <= 16 << 20; size *= 4) {
    void *block = realloc(filled_block(size, 0x5a), size * 3);
    CHECK(block && filled_with(block, size, 0x5a), "realloc lost a block of %zu bytes", size);
    free(block);
    malloc_trim(0);
    block = calloc(size, 3);
    CHECK(block && filled_with(block, size * 3, 0), "calloc(%zu) is not zero", size * 3);
    free(block);
  }
  return unused;
}

int main(int argc, char **argv) {
  (void)argv;
  if (argc == 1) {
    struct sock_filter rules[] = {LOAD_CALL_NUMBER,  REFUSE(madvise),    REFUSE(mremap),
                                  REFUSE(getrandom), REFUSE(membarrier), OTHERWISE(SECCOMP_RET_ALLOW)};
    install_filter(&(struct sock_fprog){LENGTH(rules), rules}, BY_PRCTL);
    expect_success(start_self("filtered"), "a process that started inside a filter");
  }
  use_heap(NULL);
  run_thread(use_heap, NULL);
  return 0;
}
