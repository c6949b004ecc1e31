// Shows the heap to libmalloc as a zone, so that its own functions know our blocks and fork takes our locks.
// It is not made the default zone: what a program asks of a zone by name stays with libmalloc.

#pragma once

#include <malloc/malloc.h>

void zone_register(void);

// What the zone calls, in malloc.c.
void *served_malloc(size_t size);
void *served_calloc(size_t count, size_t size);
void *served_realloc(void *block, size_t size);
void *served_memalign(size_t alignment, size_t size);
void served_free(void *block);
size_t served_size(const void *block);
size_t served_good_size(size_t size);
