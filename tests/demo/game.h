// Skyraid, a small game that plays itself: a gunship flies over streamed terrain and shoots the raiders that
// hunt it. It uses plain malloc, and every run plays out the same way.
#pragma once

#include <stdint.h>
#include <stdlib.h>

enum {
  CHUNK_COLUMNS = 24,  // tiles
  MAP_ROWS = 32,
  CHUNKS_IN_VIEW = 8,
  FRAMES_PER_LEVEL = 100,
};

typedef struct {
  int x, y;
} tile;

static inline void *checked(void *block) {
  if (!block) abort();
  return block;
}

// The game's only source of chance.
static inline uint32_t scramble(uint32_t a, uint32_t b) {
  uint64_t mixed = ((uint64_t)a << 32 | b) * 0x9e3779b97f4a7c15ULL;
  return (uint32_t)((mixed ^ mixed >> 29) * 0xd1342543de82ef95ULL >> 32);
}

// terrain.c
void terrain_start_level(int level);
void terrain_stream(tile ship);
int terrain_is_open(tile at);
// Gives a checksum of the chunks that were still loaded.
uint32_t terrain_unload(void);

// battle.c
void battle_update(tile ship, int frame);
// Removes raiders, debris and messages, and gives the number of raiders shot so far.
int battle_clear(void);

// audio.c
void audio_start(void);
void audio_play(int pitch);
void audio_stop(void);
