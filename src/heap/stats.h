// What the heap holds. The figures are exact while no other thread is allocating.

#pragma once

#include "heap/size_class.h"

typedef struct {
  size_t capacity, in_use;  // blocks
} class_stats;

typedef struct {
  class_stats classes[CLASS_COUNT];
  size_t small_bytes;   // in live small blocks
  size_t medium_bytes;  // in live runs
  size_t large_bytes, large_count;
  size_t pooled_bytes;  // in free small blocks
  size_t warm_bytes;    // in free runs that are in memory
} heap_stats;

heap_stats heap_get_stats(void);

// Prints a line for each class that has been used, and the totals, on standard error.
void heap_print_stats(void);
