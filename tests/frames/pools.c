// In each of 200 frames, replaces 20 slots of a pool and keeps one more until the pool is destroyed.

#include <poolhall.h>

static void *volatile kept;

__attribute__((noinline)) static void hoard(ph_pool *pool) {
  kept = ph_pool_alloc(pool);
}

int main(void) {
  ph_pool *pool = ph_pool_create(&(ph_pool_desc){.size = 48});
  void *sparks[20] = {0};
  for (int frame = 0; frame < 200; frame++) {
    for (size_t index = 0; index < sizeof sparks / sizeof *sparks; index++) {
      ph_pool_free(pool, sparks[index]);
      sparks[index] = ph_pool_alloc(pool);
    }
    hoard(pool);
    ph_frame_mark();
  }
  ph_pool_reset(pool);
  return (int)ph_pool_destroy(pool);
}
