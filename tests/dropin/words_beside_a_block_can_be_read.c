// The word before a block and the word after it must be readable, at every size. Decoders and hash functions
// read a little past their input; that is a bug, but on glibc a header always lies there.

#include "case.h"

int main(void) {
  for (size_t size = 16; size <= 64 << 20; size *= 2)
    for (size_t total = 0; total < 64 << 20 && total / size < 20000; total += size) {
      volatile char *block = malloc(size);
      CHECK(block, "no block of %zu bytes", size);
      (void)block[size + 7];
      (void)block[-8];
    }
  return 0;
}
