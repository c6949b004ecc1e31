// What the engine's unit tests share: seeded randomness, blocks with a known filling, and a record of events.

#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "engine/watcher.h"
#include "poolhall.h"

#include <cmocka.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

static inline size_t random_below(uint64_t *seed, size_t limit) {
  *seed = *seed * 6364136223846793005U + 1442695040888963407U;
  return (size_t)(*seed >> 33) % limit;
}

// Two blocks that overlap cannot both keep their fillings.
typedef struct {
  unsigned char *start;
  size_t size;
  unsigned char filling;
} filled_block;

static inline filled_block fill(uint64_t *seed, void *start, size_t size, size_t align) {
  assert_non_null(start);
  assert_int_equal((uintptr_t)start % align, 0);
  filled_block block = {start, size, (unsigned char)random_below(seed, 256)};
  memset(start, block.filling, size);
  return block;
}

static inline void assert_filled(filled_block block) {
  assert_true(!block.size ||
              (block.start[0] == block.filling && memcmp(block.start, block.start + 1, block.size - 1) == 0));
}

static struct {
  size_t count[8];  // by kind
  ph_event last;
} heard;

static inline bool note_event(const ph_event *event, void *context) {
  (void)context;
  heard.count[event->kind]++;
  heard.last = *event;
  return false;
}

static inline int plainly(void **state) {
  (void)state;
  memset(&heard, 0, sizeof heard);
  ph_set_handler(note_event, NULL);
  engine_watcher.guards = false;
  return 0;
}

static inline int as_under_check(void **state) {
  plainly(state);
  engine_watcher.guards = true;
  return 0;
}

#define PLAIN(test) cmocka_unit_test_setup(test, plainly)
#define CHECKED(test) \
  { #test " under check", test, as_under_check, NULL, NULL }
#define BOTH(test) PLAIN(test), CHECKED(test)
