// The page heap's address space. Regions follow each other without being reserved, since a reservation
// counts against RLIMIT_AS and mlockall. Call without the page heap's lock.

#pragma once

#include "os/base.h"

// Maps a cold run of at least `size` bytes. False if there is no memory, or the heap is fixed.
bool regions_grow(size_t size);

// Unmaps the cold runs, for when address space has run out. Gives whether there were any.
bool regions_unmap_cold(void);
