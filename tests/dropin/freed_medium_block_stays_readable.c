// Until the next allocation, a just-freed block of up to 64 KiB must keep all but its first 32 and last 16
// bytes, also when the program has threads. Shipped games read a packet or an entity right after freeing it.
//
// flags: -Wno-use-after-free

#include "case.h"

enum { COUNT = 200, HEAD = 32, TAIL = 16 };

int main(void) {
  run_thread(churn_thread, NULL);
  for (size_t size = 128; size <= 64 << 10; size *= 2) {
    char *blocks[COUNT];
    // A live neighbour keeps glibc from giving the memory back.
    for (int i = 0; i < COUNT; i++) {
      blocks[i] = filled_block(size, 0x5a);
      filled_block(size, 1);
    }
    for (int i = 0; i < COUNT; i++) {
      free(blocks[i]);
      CHECK(filled_with(blocks[i] + HEAD, size - HEAD - TAIL, 0x5a), "free wiped block %d of %zu bytes", i,
            size);
    }
  }
  return 0;
}
