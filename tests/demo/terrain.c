// Builds map chunks ahead of the ship and drops those behind it.
#include <string.h>

#include "game.h"

enum { TILE_KINDS = 8, ROCK = 0, TILE_PIXELS = 48, PLANTS_PER_TILE = 4, VERTICES_PER_TILE = 96 };

typedef struct plant {
  struct plant *next;
  tile at;
  float leaves[];
} plant;

typedef struct {
  float position[3], normal[3], uv[2];
} vertex;

typedef struct {
  int index;
  uint8_t kinds[MAP_ROWS][CHUNK_COLUMNS];
  vertex *meshes[MAP_ROWS];
  uint32_t (*texture)[CHUNK_COLUMNS][TILE_PIXELS];  // one entry for each row of pixels
  plant *plants;
} chunk;

static chunk *view[CHUNKS_IN_VIEW];
static uint32_t level_seed;
static uint32_t tile_art[TILE_KINDS][TILE_PIXELS][TILE_PIXELS];
static vertex tile_models[TILE_KINDS][VERTICES_PER_TILE];

void terrain_start_level(int level) {
  level_seed = scramble(level, 1);
  for (int kind = 0; kind < TILE_KINDS; kind++) {
    for (int i = 0; i < TILE_PIXELS * TILE_PIXELS; i++) {
      tile_art[kind][i / TILE_PIXELS][i % TILE_PIXELS] = scramble(level_seed + kind, i);
    }
    for (int i = 0; i < VERTICES_PER_TILE; i++) {
      tile_models[kind][i].position[2] = (float)(scramble(level_seed + kind, i) % 100);
    }
  }
}

static void bake_texture(chunk *piece) {
  piece->texture = checked(malloc(sizeof *piece->texture * MAP_ROWS * TILE_PIXELS));
  for (int y = 0; y < MAP_ROWS * TILE_PIXELS; y++) {
    for (int x = 0; x < CHUNK_COLUMNS; x++) {
      const uint32_t *art = tile_art[piece->kinds[y / TILE_PIXELS][x]][y % TILE_PIXELS];
      memcpy(piece->texture[y][x], art, sizeof piece->texture[y][x]);
    }
  }
}

static vertex *build_mesh(const uint8_t kinds[CHUNK_COLUMNS]) {
  vertex *mesh = checked(malloc(CHUNK_COLUMNS * sizeof *tile_models));
  for (size_t x = 0; x < CHUNK_COLUMNS; x++) {
    memcpy(mesh + x * VERTICES_PER_TILE, tile_models[kinds[x]], sizeof *tile_models);
  }
  return mesh;
}

static void grow_plants(chunk *piece, tile at) {
  for (int i = 0; i < PLANTS_PER_TILE; i++) {
    size_t leaves = 4 + scramble(at.x * PLANTS_PER_TILE + i, at.y) % 40;
    plant *seedling = checked(calloc(1, sizeof *seedling + leaves * sizeof(float)));
    seedling->at = at;
    seedling->next = piece->plants;
    piece->plants = seedling;
  }
}

static chunk *load_chunk(int index) {
  chunk *piece = checked(calloc(1, sizeof *piece));
  piece->index = index;
  for (int y = 0; y < MAP_ROWS; y++) {
    for (int x = 0; x < CHUNK_COLUMNS; x++) {
      tile at = {index * CHUNK_COLUMNS + x, y};
      piece->kinds[y][x] = scramble(level_seed + at.x, y) % TILE_KINDS;
      if (piece->kinds[y][x] != ROCK) grow_plants(piece, at);
    }
    piece->meshes[y] = build_mesh(piece->kinds[y]);
  }
  bake_texture(piece);
  return piece;
}

static void drop_chunk(chunk **slot) {
  chunk *piece = *slot;
  if (!piece) return;
  while (piece->plants) {
    plant *next = piece->plants->next;
    free(piece->plants);
    piece->plants = next;
  }
  for (int y = 0; y < MAP_ROWS; y++) free(piece->meshes[y]);
  free(piece->texture);
  free(piece);
  *slot = NULL;
}

// Loads the nearest missing chunk, and leaves the others to later frames.
void terrain_stream(tile ship) {
  int first = ship.x / CHUNK_COLUMNS;
  for (int index = first; index < first + CHUNKS_IN_VIEW; index++) {
    chunk **slot = &view[index % CHUNKS_IN_VIEW];
    if (*slot && (*slot)->index == index) continue;
    drop_chunk(slot);
    *slot = load_chunk(index);
    return;
  }
}

int terrain_is_open(tile at) {
  if (at.x < 0 || at.y < 0 || at.y >= MAP_ROWS) return 0;
  const chunk *piece = view[at.x / CHUNK_COLUMNS % CHUNKS_IN_VIEW];
  return piece && piece->index == at.x / CHUNK_COLUMNS && piece->kinds[at.y][at.x % CHUNK_COLUMNS] != ROCK;
}

uint32_t terrain_unload(void) {
  uint32_t checksum = 0;
  for (int i = 0; i < CHUNKS_IN_VIEW; i++) {
    if (view[i]) checksum = scramble(checksum, view[i]->texture[i][i][i]);
    drop_chunk(&view[i]);
  }
  return checksum;
}
