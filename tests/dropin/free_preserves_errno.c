// free must never change errno, even when a system call it makes fails (here, because the pages are locked).
// POSIX requires it, and error paths everywhere free their buffers before they report errno.

#include <sys/mman.h>

#include "case.h"

int main(void) {
  size_t page = (size_t)sysconf(_SC_PAGESIZE);
  for (size_t size = 64; size <= 64 << 20; size *= 4) {
    char *blocks[8];
    for (int i = 0; i < 8; i++) {
      blocks[i] = malloc(size);
      CHECK(blocks[i], "malloc(%zu) failed", size);
      if (size > 4 * page && mlock(blocks[i] + size / 2, 1) != 0) {
        SKIP("pages cannot be locked here");
      }
    }
    for (int i = 0; i < 8; i++) {
      errno = EDOM;
      free(blocks[i]);
      free(NULL);
      CHECK(errno == EDOM, "freeing %zu bytes set errno to %d", size, errno);
    }
  }
  return 0;
}
