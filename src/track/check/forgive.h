// The malloc family for a program that misuses it: blocks are padded and zeroed, freed ones stay as they
// were for a while, and a free of anything but a live block is ignored. Any thread may call. A failure
// gives NULL and sets errno.

#pragma once

#include "options/options.h"

// Call once, before the heap starts. If it fails, it says why and gives false.
bool forgive_start(const option_values *options);

void *forgive_alloc(size_t size);

// `alignment` is a power of two.
void *forgive_alloc_aligned(size_t size, size_t alignment);
void *forgive_resize(void *block, size_t size);
void forgive_free(void *block);
size_t forgive_usable_size(void *block);
