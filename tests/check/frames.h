// Keeps the optimiser from removing a planted fault or a named frame.

#pragma once

#include "dropin/case.h"

#define FRAME static __attribute__((noipa, unused))
#define NO_TAIL_CALL() __asm__ volatile("" : : : "memory")

FRAME char *make_block(size_t size) {
  char *block = malloc(size);
  __asm__ volatile("" : "+r"(block) : : "memory");
  return block;
}

FRAME void first_free(void *block) {
  free(block);
  NO_TAIL_CALL();
}

FRAME void second_free(void *block) {
  free(block);
  NO_TAIL_CALL();
}

typedef struct {
  const char *name;
  void (*play)(void);
} scene;

// Plays the scene that the first argument names.
static inline int play_scene(const scene *scenes, size_t count, char **arguments) {
  for (const scene *each = scenes; arguments[1] && each < scenes + count; each++) {
    if (strcmp(each->name, arguments[1]) != 0) continue;
    each->play();
    return 0;
  }
  FAIL("no such scene");
}
