// The page heap's address space. Regions follow each other without being reserved, since a reservation
// counts against RLIMIT_AS and mlockall. Call without the page heap's lock.

#pragma once

#include "os/base.h"

// Maps a cold run of at least `size` bytes. False if there is no memory, or the heap is fixed.
bool regions_grow(size_t size);

// Unmaps one cold run of at least `least` bytes, and remembers the gap. Gives whether there was one.
bool regions_unmap_cold(size_t least);
