// Large blocks, each in a mapping of its own, which is backed only where it is touched and grows
// without a copy. Any thread may call.

#pragma once

#include "heap/run.h"
#include "os/lock.h"

// As on glibc, the bytes on both sides of a block can be read: a page before its base, and these at its end.
enum { MAPPING_SLACK_BYTES = 16 };

// From now on, a mapping lies where nothing has been before, as far as the address space allows. Programs
// keep pointers to what they have unmapped, the loader among them, and those would make a lost block look
// reachable.
void mapping_use_fresh_addresses(void);

// Gives zeroed memory, or NULL. A `dense` block is expected to be written all over.
run *mapping_create(size_t size, size_t alignment, bool dense);

// Holds until the block grows as one that is being filled does.
void mapping_forbid_huge_pages(const run *mapping);

// The mapping that starts at `block`, or NULL.
run *mapping_find(const void *block);

// May move the block. On failure it is as it was.
bool mapping_resize(run *mapping, size_t size);

// With `later`, the unmapping may be left to mapping_finish_destroys.
void mapping_destroy(run *mapping, bool later);

// Gives whether there was anything to do.
bool mapping_finish_destroys(void);

// Whether `block` is the mapping that was destroyed last.
bool mapping_was_last_destroyed(const void *block);

typedef struct {
  size_t count, bytes;
} mapping_totals;
mapping_totals mapping_get_totals(void);

void mapping_visit_locks(os_lock_action *action);
