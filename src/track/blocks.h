// The malloc family while tracking: each call keeps the block's record up to date. New bytes are zeroed,
// since a pointer left over from an earlier block would make a lost one look reachable. While frames alone
// are asked for, malloc spares big blocks: zeroing those would change the times that are being measured.
// Any thread may call. A failure gives NULL and sets errno.

#pragma once

#include <stddef.h>

#include "os/machine.h"
#include "track/record.h"

// These three record their caller's stack, so reach them by tail calls.
void *track_alloc(size_t size);
void *track_alloc_zeroed(size_t size);
void *track_resize(void *block, size_t size);

// `alignment` is a power of two.
void *track_alloc_aligned(size_t size, size_t alignment, const os_frame *caller);

void track_free(void *block);

// The size that was asked for: the scan reads no further.
size_t track_usable_size(void *block);

// The record of a live block and the size that was asked for, or NULL.
const block_record *track_record_of(void *block, size_t *size);
