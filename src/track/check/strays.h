// What check and forgive do with a pointer that is none of their live blocks. Any thread may call.

#pragma once

#include "os/base.h"

// Whether glibc or one of the engine's allocators owns the block. The heap knows how to free and measure it.
bool stray_is_foreign(const void *block);

// For a realloc: copies up to `size` bytes, as far as a foreign block goes or anything else can be read.
void stray_salvage(char *to, const char *from, size_t size);
