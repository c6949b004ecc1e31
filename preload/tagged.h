// The malloc family once the program has made a tag or set a handler. Ordinarily a tag's blocks lie on its
// own pages. While tracking they are the tracker's like any others, and their records name the tag.

#pragma once

#include "engine/tag.h"

INTERNAL _Atomic bool malloc_is_tagged;

void tagged_involve_malloc(void);

// `tag` may be NULL. An alignment of 0 is that of malloc.
void *tagged_alloc(ph_tag *tag, size_t size, size_t alignment, bool zeroed);

// `block` is not NULL.
__attribute__((nonnull)) void *tagged_resize(void *block, size_t size);
void tagged_free(void *block);

// ph_tag_free, while tracking. Any pointer may be tried.
ph_status tagged_try_free(void *block);

// For a caller that goes on to free the block itself, while tracking.
void tagged_refund(void *block);
