// Until the next allocation, a just-freed small block must keep all but its first 16 bytes. Shipped games
// read a field or a list link right after free; that is a bug, but it works on glibc, and their users will
// blame whatever makes it stop working.
//
// flags: -Wno-use-after-free

#include "case.h"

enum { COUNT = 20000 };

int main(void) {
  static unsigned char *blocks[COUNT];
  for (size_t size = 32; size <= 112; size += 16) {
    for (int i = 0; i < COUNT; i++) {
      CHECK((blocks[i] = malloc(size)), "malloc failed");
      memset(blocks[i], 0x5a, size);
    }
    for (int i = 0; i < COUNT; i++) {
      free(blocks[i]);
      CHECK(filled_with(blocks[i] + 16, size - 16, 0x5a), "free wiped block %d of %zu bytes", i, size);
    }
  }
  return 0;
}
