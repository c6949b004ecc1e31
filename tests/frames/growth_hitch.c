// Nothing is lost at exit, and there are two faults over 600 frames, each of which ends with a 1 ms sleep.
//   Growth: remember_event keeps one more block of 4096 bytes each frame.
//   Hitch:  in frame 300 alone, rebuild_navmesh allocates and frees 50000 blocks of 48 bytes.
// draw_sprites (200 blocks of 96 bytes a frame) and load_atlas (8 MiB, once) are steady.

#include <unistd.h>

#include "frames/scene.h"

enum { FRAMES = 600, NAVMESH_NODES = 50000 };

static void *history[FRAMES];
static void *nodes[NAVMESH_NODES];

SITE void *load_atlas(void) {
  return filled(8 << 20);
}

SITE void remember_event(int frame) {
  history[frame] = filled(4096);
}

SITE void draw_sprites(void) {
  burst(nodes, 200, 96);
}

SITE void rebuild_navmesh(void) {
  burst(nodes, NAVMESH_NODES, 48);
}

int main(void) {
  void *atlas = load_atlas();
  for (int frame = 0; frame < FRAMES; frame++) {
    draw_sprites();
    remember_event(frame);
    if (frame == 300) rebuild_navmesh();
    usleep(1000);
  }
  for (int frame = 0; frame < FRAMES; frame++) free(history[frame]);
  free(atlas);
  return 0;
}
