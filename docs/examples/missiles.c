// A pool of missiles. Each turret remembers its last one by a handle, which goes stale when that one lands.

#include <poolhall.h>
#include <stdio.h>

typedef struct {
  float height, speed;
} missile;

static void fly(void *slot, void *pool) {
  missile *it = slot;
  it->speed -= 1;
  it->height += it->speed;
  if (it->height <= 0) ph_pool_free(pool, it);
}

int main(void) {
  enum { TURRETS = 100, TICKS = 600 };
  ph_pool *missiles = ph_pool_create(&(ph_pool_desc){
      .name = "missiles", .size = sizeof(missile), .prewarm = 64, .max = 64, .handles = true});
  ph_handle last_fired[TURRETS] = {0};
  int fired = 0;
  for (int tick = 0; tick < TICKS; tick++) {
    for (int turret = 0; turret < TURRETS; turret++) {
      if (ph_pool_resolve(missiles, last_fired[turret])) continue;
      missile *it = ph_pool_alloc(missiles);
      if (!it) break;
      *it = (missile){.speed = (float)(10 + turret % 7)};
      last_fired[turret] = ph_pool_handle(missiles, it);
      fired++;
    }
    ph_pool_visit(missiles, fly, missiles);
  }
  printf("fired %d missiles, at most %zu at once\n", fired, ph_get_stats(missiles).peak);
  ph_pool_reset(missiles);
  ph_pool_destroy(missiles);
  return 0;
}
