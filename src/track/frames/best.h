// The few stacks with the highest scores, out of any number.

#pragma once

#include "track/stacks/stacks.h"

enum { BEST_STACKS_MAX = 32 };

typedef struct {
  size_t count;
  stack_id stacks[BEST_STACKS_MAX];  // highest first
  uint64_t scores[BEST_STACKS_MAX];
} best_stacks;

// A score of 0 is never taken.
static inline void best_offer(best_stacks *best, stack_id stack, uint64_t score) {
  if (score <= (best->count == BEST_STACKS_MAX ? best->scores[best->count - 1] : 0)) return;
  if (best->count < BEST_STACKS_MAX) best->count++;
  size_t place = best->count - 1;
  for (; place && best->scores[place - 1] < score; place--) {
    best->stacks[place] = best->stacks[place - 1];
    best->scores[place] = best->scores[place - 1];
  }
  best->stacks[place] = stack;
  best->scores[place] = score;
}
