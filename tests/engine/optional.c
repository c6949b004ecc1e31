// The calls that never change, in a program that runs with or without poolhall.

#include <poolhall_dynamic.h>

int main(void) {
  ph_pool *pool = ph_pool_create(
      &(ph_pool_desc){.name = "bullets", .size = 48, .align = 16, .prewarm = 1000, .max = 5000});
  void *p = ph_pool_alloc(pool);
  ph_status s = ph_pool_free(pool, p);
  ph_arena *level = ph_arena_create(&(ph_arena_desc){.name = "level"});
  int blocks = ph_arena_alloc(level, 100, 8) != NULL;
  ph_arena_reset(level);
  ph_frame *frame = ph_frame_create(&(ph_frame_desc){.name = "frame", .depth = 2});
  blocks += ph_frame_alloc(frame, 100, 8) != NULL;
  ph_frame_next(frame);
  printf("%d %d %zu %s\n", ph_available(), blocks, ph_list_stats(NULL, 0), ph_status_text(s));
  return dlerror() != NULL;
}
