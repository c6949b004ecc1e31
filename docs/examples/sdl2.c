// Counts all that SDL allocates under one tag. poolhall must be the program's malloc.

#include <SDL.h>
#include <poolhall.h>
#include <stdio.h>
#include <stdlib.h>

static ph_tag *video;

// A block keeps its tag through realloc, and the scope gives one to a new block.
static void *video_realloc(void *block, size_t size) {
  ph_tag *outer = ph_tag_use(video);
  block = realloc(block, size);
  ph_tag_use(outer);
  return block;
}

static void *video_malloc(size_t size) {
  return ph_tag_alloc(video, size, 0);
}

static void *video_calloc(size_t count, size_t size) {
  ph_tag *outer = ph_tag_use(video);
  void *block = calloc(count, size);
  ph_tag_use(outer);
  return block;
}

int main(void) {
  video = ph_tag_create(&(ph_tag_desc){.name = "SDL", .hard_budget = 16 << 20});
  if (!video || SDL_SetMemoryFunctions(video_malloc, video_calloc, video_realloc, free) != 0) return 1;

  SDL_Surface *sprite = SDL_CreateRGBSurfaceWithFormat(0, 1024, 1024, 32, SDL_PIXELFORMAT_RGBA32);
  printf("SDL holds %zu MiB\n", ph_get_stats(video).in_use >> 20);
  SDL_Surface *poster = SDL_CreateRGBSurfaceWithFormat(0, 4096, 4096, 32, SDL_PIXELFORMAT_RGBA32);
  if (!poster) printf("the poster is refused: %s\n", SDL_GetError());
  SDL_FreeSurface(poster);
  SDL_FreeSurface(sprite);
  return 0;
}
