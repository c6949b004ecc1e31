// A sized delete that is told the wrong size must not damage the heap. Shipped programs pass one whenever
// they delete through a base class with no virtual destructor, or an array without brackets; on glibc the
// size is ignored, so they never found out.

#include <new>

#include "case.h"

enum { COUNT = 2000, SMALL = 32, LARGE = 512 };

int main() {
  static char *blocks[COUNT];
  for (int round = 0; round < 6; round++) {
    size_t size = round % 2 ? SMALL : LARGE, claimed = round % 2 ? LARGE : SMALL;
    for (int i = 0; i < COUNT; i++) {
      blocks[i] = (char *)operator new(size);
      memset(blocks[i], i % 100, size);
    }
    for (int i = 0; i < COUNT; i++)
      for (size_t at = 0; at < size; at += 16)
        CHECK(blocks[i][at] == i % 100, "blocks of %zu bytes overlap after deletes with the wrong size",
              size);
    for (int i = 0; i < COUNT; i++) operator delete(blocks[i], claimed);
  }
  return 0;
}
