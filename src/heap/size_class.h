// The sizes of small blocks: every 16 bytes up to 256, then eight to each doubling.

#pragma once

#include "os/base.h"

typedef size_t size_class;

enum {
  MIN_ALIGNMENT = 16,
  TABLED_SIZE_MAX = 1024,  // sizes up to here find their class in a table
  SMALL_SIZE_MAX = 32768,
  NO_CLASS = 0,  // its stack is both empty and full, so a fast path that meets it gives up
  CLASS_COUNT = 73,
  STEP_BITS = 3,
};

// Written once at start. Until then every size has NO_CLASS.
typedef struct {
  uint8_t by_size[TABLED_SIZE_MAX + 1];
  uint16_t usable[CLASS_COUNT];  // a block's size less the padding
  size_t padding;                // spare bytes that follow every block
} class_table;
INTERNAL class_table classes;

void size_classes_start(size_t padding);

// `bytes` includes the padding, and is at least 1. Past SMALL_SIZE_MAX the numbering goes on.
static inline size_class class_of_bytes(size_t bytes) {
  enum { LINEAR_BITS = 7 };
  size_t last = bytes - 1;
  unsigned top = floor_log2(last | (size_t)1 << LINEAR_BITS);
  return ((size_t)(top - LINEAR_BITS) << STEP_BITS) + (last >> (top - STEP_BITS)) + 1;
}

static inline size_t class_bytes(size_class cls) {
  return classes.usable[cls] + classes.padding;
}
