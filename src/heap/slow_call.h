// The start and end of every call that may take one of the heap's locks.

#pragma once

#include "heap/heap.h"

// Gives the thread's cache, or NULL if there is no memory for one. The thread is not busy yet.
thread_cache *slow_call_begin(void);

// Does or delegates whatever upkeep is due.
void slow_call_end(thread_cache *cache);

// Makes fork safe. With `diverted`, see heap_start.
void slow_calls_start(bool diverted);
