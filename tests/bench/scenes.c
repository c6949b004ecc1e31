// What each scene allocates and frees in a frame. Every run makes the same calls with the same sizes.
#include "scenes.h"

#include <semaphore.h>

#include "bench.h"

static dice die = {2024};

enum { ENTITIES = 20000, RESPAWNS_PER_FRAME = 300 };
static block_list entities;

void world_prepare(void) {
  entities = new_block_list(ENTITIES);
  add_small_blocks(&entities, &die, ENTITIES);
}

void world_play(size_t temporaries) {
  churn_temporaries(&die, temporaries);
  for (size_t i = 0; i < RESPAWNS_PER_FRAME; i++) {
    void **entity = &entities.blocks[roll_below(&die, ENTITIES)];
    free(*entity);
    *entity = new_block(roll_small_size(&die));
  }
}

// Steady: each frame's events live until the next frame has made its own.

enum { EVENTS_PER_FRAME = 4000 };
static block_list events[2];

static void steady_prepare(void) {
  for (size_t i = 0; i < COUNT_OF(events); i++) events[i] = new_block_list(EVENTS_PER_FRAME);
}

static void steady_play(size_t frame) {
  add_small_blocks(&events[frame % 2], &die, roll_between(&die, EVENTS_PER_FRAME / 2, EVENTS_PER_FRAME));
  block_list *handled = &events[(frame + 1) % 2];
  free_blocks(handled, handled->count);
}

// Particles: bursts that overlap, each larger than the last and fading over many frames.

enum { BURST_EVERY_FRAMES = 20, BURST_HOLD_FRAMES = 30, BURST_FADE_FRAMES = 30, BURST_GROWTH = 2000 };
static block_list bursts[(BURST_HOLD_FRAMES + BURST_FADE_FRAMES) / BURST_EVERY_FRAMES];

static size_t burst_size(size_t burst) {
  return (burst + 1) * BURST_GROWTH;
}

static void particles_prepare(void) {
  size_t largest = burst_size(SCENE_FRAMES / BURST_EVERY_FRAMES);
  for (size_t i = 0; i < COUNT_OF(bursts); i++) bursts[i] = new_block_list(largest);
}

static void particles_play(size_t frame) {
  size_t newest = frame / BURST_EVERY_FRAMES;
  if (frame % BURST_EVERY_FRAMES == 0) {
    add_blocks(&bursts[newest % COUNT_OF(bursts)], &die, burst_size(newest), 48, 160);
  }
  for (size_t back = 0; back < COUNT_OF(bursts) && back <= newest; back++) {
    block_list *burst = &bursts[(newest - back) % COUNT_OF(bursts)];
    size_t age = frame - (newest - back) * BURST_EVERY_FRAMES;
    if (age < BURST_HOLD_FRAMES) continue;
    free_blocks(burst, burst->count / (BURST_HOLD_FRAMES + BURST_FADE_FRAMES - age));
  }
}

// Streaming: a map chunk arrives every few frames, and one leaves once the view is full.

enum {
  CHUNK_EVERY_FRAMES = 10,
  CHUNKS_IN_VIEW = 16,
  CHUNK_OBJECTS = 4000,
  CHUNK_MESHES = 48,
  CHUNK_TEXTURES = 3
};
static block_list chunks[CHUNKS_IN_VIEW];

static void streaming_prepare(void) {
  for (size_t i = 0; i < CHUNKS_IN_VIEW; i++) {
    chunks[i] = new_block_list(CHUNK_OBJECTS + CHUNK_MESHES + CHUNK_TEXTURES);
  }
}

static void streaming_play(size_t frame) {
  size_t arrival = frame / CHUNK_EVERY_FRAMES;
  if (frame % CHUNK_EVERY_FRAMES != CHUNK_EVERY_FRAMES - 1) return;
  block_list *chunk = &chunks[arrival < CHUNKS_IN_VIEW ? arrival : roll_below(&die, CHUNKS_IN_VIEW)];
  free_blocks(chunk, chunk->count);
  add_small_blocks(chunk, &die, roll_between(&die, CHUNK_OBJECTS / 2, CHUNK_OBJECTS));
  add_blocks(chunk, &die, roll_between(&die, CHUNK_MESHES / 2, CHUNK_MESHES), 16 * KIB, 150 * KIB);
  add_blocks(chunk, &die, roll_between(&die, 2, CHUNK_TEXTURES), 1 * MIB, 4 * MIB);
}

// Render: the game records command lists, and a render thread reads and frees them while the game goes on.

enum { MOST_COMMANDS = 40000, MOST_VERTEX_BUFFERS = 16 };
static block_list command_lists[2];
static sem_t lists_recorded, lists_drawn;

static void *render_thread(void *unused) {
  for (size_t frame = 0;; frame++) {
    sem_wait(&lists_recorded);
    block_list *list = &command_lists[frame % COUNT_OF(command_lists)];
    for (size_t i = 0; i < list->count; i++) {
      (void)*(volatile char *)list->blocks[i];
      free(list->blocks[i]);
    }
    list->count = 0;
    sem_post(&lists_drawn);
  }
  return unused;
}

static void render_prepare(void) {
  for (size_t i = 0; i < COUNT_OF(command_lists); i++) {
    command_lists[i] = new_block_list(MOST_COMMANDS + MOST_VERTEX_BUFFERS);
  }
  sem_init(&lists_recorded, 0, 0);
  sem_init(&lists_drawn, 0, COUNT_OF(command_lists));
  pthread_detach(start_thread(render_thread, NULL));
}

static void render_play(size_t frame) {
  sem_wait(&lists_drawn);
  block_list *list = &command_lists[frame % COUNT_OF(command_lists)];
  add_small_blocks(list, &die, roll_between(&die, MOST_COMMANDS / 2, MOST_COMMANDS));
  add_blocks(list, &die, roll_between(&die, 1, MOST_VERTEX_BUFFERS), 4 * KIB, 64 * KIB);
  sem_post(&lists_recorded);
}

// Levels: a menu, then a level loaded a slice in each frame, played and unloaded; then the next one.

enum { MENU_FRAMES = 20, LOAD_FRAMES = 24, PLAY_FRAMES = 50, UNLOAD_FRAMES = 6, LOAD_MIB_PER_FRAME = 4 };
static block_list level;

static void levels_prepare(void) {
  level = new_block_list((size_t)LOAD_FRAMES * LOAD_MIB_PER_FRAME * LEVEL_BLOCKS_PER_MIB);
}

static void levels_play(size_t frame) {
  enum { CYCLE_FRAMES = MENU_FRAMES + LOAD_FRAMES + PLAY_FRAMES + UNLOAD_FRAMES };
  size_t step = frame % CYCLE_FRAMES;
  if (step >= MENU_FRAMES && step < MENU_FRAMES + LOAD_FRAMES) {
    add_level_blocks(&level, &die, LOAD_MIB_PER_FRAME * MIB);
  } else if (step >= CYCLE_FRAMES - UNLOAD_FRAMES) {
    free_blocks(&level, level.count / (CYCLE_FRAMES - step));
  }
}

const scene scenes[SCENE_COUNT] = {
    {"steady", steady_prepare, steady_play, 26000},
    {"particles", particles_prepare, particles_play, 4000},
    {"streaming", streaming_prepare, streaming_play, 4000},
    {"render", render_prepare, render_play, 4000},
    {"levels", levels_prepare, levels_play, 4000},
};
