// realloc must keep a block's contents from any size to any other, and leave its neighbours alone. Each pair
// of sizes crosses different borders inside an allocator.

#include "case.h"

int main(void) {
  size_t sizes[] = {1,     16,    17,     250,    1024,    1025,          8191,
                    32769, 65536, 140000, 262145, 1 << 20, (2 << 20) + 1, 9 << 20};
  int byte = 0;
  for (size_t i = 0; i < LENGTH(sizes); i++)
    for (size_t j = 0; j < LENGTH(sizes); j++) {
      size_t from = sizes[i], to = sizes[j];
      byte = byte % 200 + 1;
      void *block = filled_block(from, byte), *neighbour = filled_block(from, 0xee);
      block = realloc(block, to);
      CHECK(block && filled_with(block, from < to ? from : to, byte), "realloc from %zu to %zu lost bytes",
            from, to);
      memset(block, 0, to);
      CHECK(filled_with(neighbour, from, 0xee), "realloc from %zu to %zu took a neighbour's bytes", from, to);
      free(block);
      free(neighbour);
    }
  return 0;
}
