// Gives back the free pages of pools in which a few survivors hold on to many spans, as after a level
// is unloaded. Call with the upkeep's lock.

#pragma once

#include "os/base.h"

// Looks at the pools, once a period. Under `worthwhile` bytes, huge pages are not split for them.
// Gives whether a later sweep may find some ready to be hollowed.
bool sparse_pools_sweep(size_t worthwhile);

// Hollows a few spans of the pools that have stayed sparse. Gives whether there were any.
bool sparse_pools_hollow_some(void);

// Hollows every span that has free blocks. Gives whether there were any.
bool sparse_pools_hollow_all(void);
