// Raiders, the debris that they leave, and the kill feed. Holds the game's one leak, on purpose.
#include <stdio.h>

#include "game.h"

enum { RAIDERS = 48, SIGHT_TILES = 64, GUN_RANGE_TILES = 6, DEBRIS_PER_KILL = 400, FEED_LINES = 5 };

typedef struct {
  tile at;
  int number;
} raider;

typedef struct particle {
  struct particle *next;
  float x, y, speed_x, speed_y, colour[4];
  int frames_left;
} particle;

typedef struct search_node {
  struct search_node *next;
  tile at;
} search_node;

typedef struct {
  char *text;
  int frame;
} feed_line;

static raider *raiders[RAIDERS];
static particle *debris;
static feed_line *feed[FEED_LINES];
static int spawned, kills;
// For each tile in sight, the next one on the shortest way to the ship; x is -1 where there is no way.
static tile toward_ship[SIGHT_TILES][MAP_ROWS];

static search_node *new_search_node(tile at) {
  search_node *node = checked(malloc(sizeof *node));
  *node = (search_node){.at = at};
  return node;
}

static void find_ways_to(tile ship) {
  static const tile steps[] = {{1, 0}, {-1, 0}, {0, 1}, {0, -1}};
  for (int i = 0; i < SIGHT_TILES * MAP_ROWS; i++) toward_ship[i / MAP_ROWS][i % MAP_ROWS].x = -1;
  search_node *first = new_search_node(ship);
  search_node *last = first;
  while (first) {
    for (int i = 0; i < 4; i++) {
      tile at = {first->at.x + steps[i].x, first->at.y + steps[i].y};
      int ahead = at.x - ship.x;
      if (ahead < 0 || ahead >= SIGHT_TILES || !terrain_is_open(at)) continue;
      if (toward_ship[ahead][at.y].x >= 0) continue;
      toward_ship[ahead][at.y] = first->at;
      last = last->next = new_search_node(at);
    }
    search_node *next = first->next;
    free(first);
    first = next;
  }
}

static char *format_kill_message(const raider *victim) {
  enum { MESSAGE_BYTES = 64 };
  char *text = checked(malloc(MESSAGE_BYTES));
  snprintf(text, MESSAGE_BYTES, "Raider %d shot down at %d,%d", victim->number, victim->at.x, victim->at.y);
  return text;
}

static void post_to_kill_feed(const raider *victim, int frame) {
  feed_line **oldest = &feed[kills % FEED_LINES];
  free(*oldest);  // the leak: the line that scrolls off still owns its text
  *oldest = checked(malloc(sizeof **oldest));
  **oldest = (feed_line){format_kill_message(victim), frame};
}

static void explode(const raider *victim) {
  for (int i = 0; i < DEBRIS_PER_KILL; i++) {
    uint32_t chance = scramble(victim->number, i);
    particle *piece = checked(malloc(sizeof *piece));
    *piece = (particle){
        .next = debris,
        .x = (float)victim->at.x,
        .y = (float)victim->at.y,
        .speed_x = (float)(chance & 255) / 128 - 1,
        .speed_y = (float)(chance >> 8 & 255) / 128 - 1,
        .frames_left = 2 + (int)(chance >> 16) % 20,
    };
    debris = piece;
  }
  audio_play(victim->number);
}

static void move_debris(int frames) {
  for (particle **link = &debris; *link;) {
    particle *piece = *link;
    piece->x += piece->speed_x;
    piece->y += piece->speed_y;
    piece->frames_left -= frames;
    if (piece->frames_left > 0) {
      link = &piece->next;
    } else {
      *link = piece->next;
      free(piece);
    }
  }
}

static raider *spawn_raider(tile ship) {
  raider *fresh = checked(malloc(sizeof *fresh));
  uint32_t chance = scramble(++spawned, 2);
  int ahead = SIGHT_TILES / 2 + (int)(chance % (SIGHT_TILES / 2));
  *fresh = (raider){{ship.x + ahead, (int)(chance >> 16) % MAP_ROWS}, spawned};
  return fresh;
}

void battle_update(tile ship, int frame) {
  find_ways_to(ship);
  for (int i = 0; i < RAIDERS; i++) {
    if (!raiders[i]) raiders[i] = spawn_raider(ship);
    raider *hunter = raiders[i];
    int ahead = hunter->at.x - ship.x;
    if (ahead >= 0 && toward_ship[ahead][hunter->at.y].x >= 0) hunter->at = toward_ship[ahead][hunter->at.y];
    int shot = abs(hunter->at.x - ship.x) + abs(hunter->at.y - ship.y) <= GUN_RANGE_TILES;
    if (shot) {
      post_to_kill_feed(hunter, frame);
      explode(hunter);
      kills++;
    }
    if (shot || ahead < 0) {
      free(hunter);
      raiders[i] = NULL;
    }
  }
  move_debris(1);
}

int battle_clear(void) {
  for (int i = 0; i < RAIDERS; i++) {
    free(raiders[i]);
    raiders[i] = NULL;
  }
  for (int i = 0; i < FEED_LINES; i++) {
    if (feed[i]) free(feed[i]->text);
    free(feed[i]);
    feed[i] = NULL;
  }
  move_debris(FRAMES_PER_LEVEL);
  return kills;
}
