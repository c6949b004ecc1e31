// The modules that frames are in. Callers hold the tables' lock.

#pragma once

#include "track/stacks/stacks.h"

// The index of the module that holds the address, or STACK_NO_MODULE. False with no room.
// A file loaded again at the same place, with the same build id, has the same index.
bool modules_find(uintptr_t address, uint32_t *index);

// Where the module keeps the head of a list of its sites.
uint32_t *modules_sites(uint32_t index);

// Asks the loader about each module, and calls `unloaded` for those that have gone since the last time.
void modules_review(void (*unloaded)(uint32_t index));
