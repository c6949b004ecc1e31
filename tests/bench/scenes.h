// The scenes that the paced game loop can play.
#pragma once

#include <stddef.h>

enum { SCENE_FRAMES = 400, SCENE_COUNT = 5 };

typedef struct {
  const char *name;
  void (*prepare)(void);         // the loading screen, which is not timed
  void (*play)(size_t frame);    // what the scene adds to the world's frame
  size_t temporaries_per_frame;  // the world's short-lived blocks
} scene;

extern const scene scenes[SCENE_COUNT];

// Every scene plays in a world of long-lived entities, a few of which are replaced in each frame.
void world_prepare(void);
void world_play(size_t temporaries);
