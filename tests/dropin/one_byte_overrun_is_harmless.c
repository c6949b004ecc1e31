// Writing one byte past a block whose size is a multiple of 16 must harm nothing, because glibc leaves 8
// spare bytes there. Shipped programs forget the room for a string's terminator; with tightly packed blocks
// it lands in a neighbour or a free list.
//
// environment: POOLHALL_FORGIVE=1

#include "case.h"

enum { COUNT = 500 };

int main(void) {
  static unsigned char *blocks[COUNT];
  for (size_t size = 16; size <= 1024; size += 16) {
    for (int i = 0; i < COUNT; i++) {
      CHECK((blocks[i] = malloc(size)), "malloc failed");
      memset(blocks[i], 0x5a, size);
    }
    for (int i = 0; i < COUNT; i++) blocks[i][size] = 0;
    for (int i = 0; i < COUNT; i++)
      CHECK(blocks[i][0] == 0x5a, "one byte past a %zu-byte block is the start of another", size);
    for (int i = 0; i < COUNT; i++) free(blocks[i]);
  }
  return 0;
}
