// In a program whose threads have ended, the child of _Fork must find the heap unlocked whenever it is made.
// A thread of the allocator's own could be holding a lock just then.

#include "case.h"

int main(void) {
  run_thread(churn_thread, NULL);
  for (int i = 0; i < 300; i++) {
    void *blocks[16];
    for (int j = 0; j < 16; j++) blocks[j] = filled_block(100000 + i * 1000, 1);
    for (int j = i % 8 == 0; j < 16; j++) free(blocks[j]);
    pid_t child = _Fork();
    if (child == 0) {
      for (size_t size = 16; size <= 64 << 20; size *= 2) free(malloc(size));
      _exit(0);
    }
    expect_success(child, "the child of _Fork");
  }
  return 0;
}
