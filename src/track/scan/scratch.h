// Memory for one capture: it comes straight from the system, and is given back all at once.

#pragma once

#include "os/base.h"

// All zero is empty.
typedef struct {
  struct scratch_chunk *chunks;
  char *next;
  size_t left;
  bool exhausted;  // some request has failed, so whatever was built is incomplete
} scratch;

typedef struct scratch_chunk {
  struct scratch_chunk *next;
  size_t size;
} scratch_chunk;

// Zeroed memory, or NULL.
void *scratch_take(scratch *memory, size_t size);
void scratch_release(scratch *memory);

// --- An array that grows. All zero is empty.

#define SCRATCH_ARRAY(type) \
  struct {                  \
    type *items;            \
    size_t count, room;     \
  }

// Gives false if there is no memory.
#define SCRATCH_APPEND(memory, array, ...)                                                     \
  (((array)->count < (array)->room ||                                                          \
    scratch_grow(memory, (void **)&(array)->items, &(array)->room, sizeof *(array)->items)) && \
   ((array)->items[(array)->count++] = (__VA_ARGS__), true))

bool scratch_grow(scratch *memory, void **items, size_t *room, size_t item_size);

// --- Numbers from 1 for keys, in the order that they are first seen. All zero is empty.

typedef struct {
  struct numbered_key *slots;
  unsigned bits;
  uint32_t count;
} key_numbers;

// Gives 0 if there is no memory.
uint32_t key_number(scratch *memory, key_numbers *numbers, uint64_t key);

// --- Ranges of addresses

typedef struct {
  uintptr_t start, end;
  const void *owner;
} address_range;
typedef SCRATCH_ARRAY(address_range) address_ranges;

void ranges_sort(address_ranges *ranges);
