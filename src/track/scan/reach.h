// Follows pointers from the roots, and sorts what is left into leaks. Any aligned word that points at one
// of a block's bytes counts as a pointer.

#pragma once

#include "track/scan/census.h"

// Told of each held block, with the head of the leak that it hangs from.
typedef void held_visitor(block_place head, block_place held, void *context);

// Leaves every block BLOCK_REACHABLE, BLOCK_HEAD or BLOCK_HELD. False if there is no memory.
bool reach_judge(const census *blocks, const address_ranges *roots, scratch *memory, held_visitor *visit,
                 void *context);
