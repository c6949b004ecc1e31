// mallinfo and mallinfo2 must count large blocks and other threads' blocks, add up, and come back down after
// free. Memory budgets divide one field by another, and leak tests compare two readings.

#include <malloc.h>

#include "case.h"

#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

enum { HELD = 32 << 20, SLACK = 2 << 20 };
static void *blocks[HELD / 512];

static size_t in_use(void) {
  struct mallinfo2 info = mallinfo2();
  CHECK(info.uordblks <= info.arena && info.fordblks <= info.arena, "%zu used and %zu free of %zu bytes",
        info.uordblks, info.fordblks, info.arena);
  struct mallinfo old = mallinfo();
  size_t total = info.uordblks + info.hblkhd, old_total = (size_t)old.uordblks + (size_t)old.hblkhd;
  CHECK(old_total == total, "mallinfo says %zu bytes and mallinfo2 %zu", old_total, total);
  return total;
}

static void *take(void *size) {
  for (size_t i = 0; i < HELD / (size_t)size; i++) CHECK((blocks[i] = malloc((size_t)size)), "malloc failed");
  return NULL;
}

int main(void) {
  for (size_t size = 512; size <= HELD; size *= 4) {
    size_t before = in_use();
    run_thread(take, (void *)size);
    size_t held = in_use();
    CHECK(held + SLACK >= before + HELD && held <= before + HELD + HELD / 2,
          "32 MiB in blocks of %zu took the count from %zu to %zu", size, before, held);
    for (size_t i = 0; i < HELD / size; i++) free(blocks[i]);
    CHECK(in_use() <= before + SLACK, "%zu bytes still count after freeing blocks of %zu", in_use() - before,
          size);
  }
  return 0;
}
