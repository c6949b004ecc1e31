// An allocator for each lifetime: the level, the two frames that drawing lags behind by, and one function.

#include <poolhall.h>
#include <stdio.h>

enum { TILES = 10000, FRAMES = 60 };

typedef struct {
  size_t count;
  int tiles[];
} draw_list;

static const draw_list *cull(ph_frame *frame, const int *heights, int water) {
  ph_mark scratch = ph_scratch(NULL);
  int *dry = ph_arena_alloc(scratch.arena, TILES * sizeof *dry, _Alignof(int));
  size_t count = 0;
  for (int tile = 0; dry && tile < TILES; tile++) {
    if (heights[tile] > water) dry[count++] = tile;
  }
  draw_list *list = ph_frame_alloc(frame, sizeof *list + count * sizeof(int), _Alignof(draw_list));
  if (list) list->count = count;
  for (size_t i = 0; list && i < count; i++) list->tiles[i] = dry[i];
  ph_arena_rewind(scratch);
  return list;
}

int main(void) {
  ph_arena *level = ph_arena_create(&(ph_arena_desc){.name = "level"});
  ph_frame *frame = ph_frame_create(&(ph_frame_desc){.name = "frame", .depth = 2});
  int *heights = ph_arena_alloc(level, TILES * sizeof *heights, _Alignof(int));
  if (!heights) return 1;
  for (int tile = 0; tile < TILES; tile++) heights[tile] = tile % 100;

  size_t drawn = 0;
  const draw_list *previous = NULL;
  for (int now = 0; now < FRAMES; now++) {
    const draw_list *list = cull(frame, heights, now);
    if (previous) drawn += previous->count;
    previous = list;
    ph_frame_next(frame);
  }
  ph_arena_reset(level);
  printf("drew %zu tiles\n", drawn);
  ph_print_stats(stdout);
  ph_frame_destroy(frame);
  ph_arena_destroy(level);
  return 0;
}
