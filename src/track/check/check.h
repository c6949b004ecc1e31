// The malloc family while checking: it tracks blocks as track/blocks.h does, and looks for misuse.
// Any thread may call. A failure gives NULL and sets errno.

#pragma once

#include "options/options.h"
#include "os/machine.h"

// Call once, after tracker_start and before the heap starts. If it fails, it says why and gives false.
bool check_start(const option_values *options);

// These record their caller's stack, so reach them by tail calls.
void *check_alloc(size_t size);
void *check_alloc_zeroed(size_t size);
void *check_resize(void *block, size_t size);
void check_free(void *block);
void check_free_sized(void *block, size_t size);

// `alignment` is a power of two.
void *check_alloc_aligned(size_t size, size_t alignment, const os_frame *caller);

// The size that was asked for.
size_t check_usable_size(void *block);
