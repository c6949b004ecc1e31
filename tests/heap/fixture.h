// What the heap's unit tests share. They link the heap and call it by its own names, beside glibc's malloc.

#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
// cmocka.h needs the four above.
#include <cmocka.h>

#include "heap/heap.h"

// Runs the function in `*state` in a process of its own, so that it starts with an empty heap.
void run_in_new_process(void **state);
#define HEAP_TEST(function) \
  { #function, run_in_new_process, NULL, NULL, function }

void start_default_heap(void);

// Every system call of the heap goes to this, if it is set. It may pass the call on with real_system_call.
typedef long system_call_hook(long number, long arguments[6]);
extern system_call_hook *on_system_call;
long real_system_call(long number, const long arguments[6]);

size_t bytes_in_use(void);
size_t resident_bytes(void);

// Each slot is empty or holds a block filled with a pattern of its own.
enum { MODEL_SLOTS = 512 };
typedef struct {
  unsigned char *block;
  size_t size;
  unsigned char pattern;
} model_slot;

typedef struct {
  uint64_t random;
  bool may_fail;  // whether a call may give NULL
  size_t failures;
  model_slot slots[MODEL_SLOTS];
} model;

uint64_t model_random(model *self, uint64_t below);

// Makes one random call, and checks contents, alignment and usable size. A block that overlapped another
// would overwrite its pattern.
void model_step(model *self);

// Checks and frees every block.
void model_finish(model *self);
