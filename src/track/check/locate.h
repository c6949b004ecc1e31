// Finds the checked block that a pointer belongs to, without trusting the pointer. Any thread may call.

#pragma once

#include "track/check/errors.h"
#include "track/check/layout.h"

// The slot that holds an address which has a class.
char *locate_small_slot(const void *address);

// The block that starts exactly at `block`, in any state.
bool locate_block(const void *block, checked *it);

// The block whose slot or spare pages hold `address`. It is slow, and takes no lock.
bool locate_around(const void *address, checked *it);

// Remembers a big block that is about to go back to the heap. Once this returns, no sweep is reading it.
void locate_bury(const checked *it);

// Reports a free or a realloc of `pointer`, which is no live block.
void locate_report_bad_free(const void *pointer, unsigned noticed, stack_id stack);
