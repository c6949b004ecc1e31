// A call that succeeds must leave errno alone, on its first use in a thread too. Programs clear errno, loop
// over readdir or strtol while allocating, and test errno afterwards.

#include <malloc.h>

#include "case.h"

#define KEEPS_ERRNO(call) \
  (errno = EDOM, (void)(call), CHECK(errno == EDOM, "%s set errno to %d", #call, errno))

static void *use_every_call(void *unused) {
  for (size_t size = 1; size <= 128 << 20; size *= 3) {
    void *blocks[5];
    KEEPS_ERRNO(blocks[0] = malloc(size));
    KEEPS_ERRNO(blocks[1] = calloc(size, 1));
    KEEPS_ERRNO(blocks[2] = aligned_alloc(1 << 16, size));
    KEEPS_ERRNO(posix_memalign(&blocks[3], 64, size));
    KEEPS_ERRNO(blocks[4] = valloc(size));
    for (int i = 0; i < 5; i++) {
      KEEPS_ERRNO(malloc_usable_size(blocks[i]));
      KEEPS_ERRNO(blocks[i] = realloc(blocks[i], size + size / 2));
      KEEPS_ERRNO(blocks[i] = realloc(blocks[i], size / 2 + 1));
      CHECK(blocks[i], "no block of %zu bytes", size);
    }
    for (int i = 0; i < 5; i++) KEEPS_ERRNO(blocks[i] = realloc(blocks[i], 0));
  }
  return unused;
}

int main(void) {
  CHECK(errno == 0, "errno is %d when main starts", errno);
  use_every_call(NULL);
  run_thread(use_every_call, NULL);
  return 0;
}
