// Moves memory between the system and the page heap: warms cold runs and cools warm ones.
// A run is claimed while its system call is under way, so the lock is free for other threads.

#pragma once

#include "heap/faults.h"
#include "heap/run.h"

// Gives a warm run of at least `size` bytes, or NULL. Call with the page heap's lock, which is dropped
// meanwhile. Without `faults_first`, the faults are left to whoever writes first.
run *page_supply_warm_now(size_t size, bool faults_first);

// Gives a cold run of at least `size` bytes, or NULL. Call with the lock, which may be dropped meanwhile.
run *page_supply_find_cold(size_t size);

// Faults up to one huge page, where it helps to form a warm run of `contiguous` bytes. With `offer`, the
// system may take it back. False if there is no memory.
bool page_supply_warm_ahead(size_t contiguous, bool offer);

// Gives back a huge page or two from a warm run of a useful size, but leaves one run of `spared` bytes
// whole. Gives how much.
size_t page_supply_cool(size_t spared);

// Gives back one warm run that is too small to be useful. Gives how much.
size_t page_supply_cool_scrap(void);

// Says whether a background thread is warming ahead.
void page_supply_expect_help(bool expected);

// Maps and faults `size` bytes. If `fixed`, they are all that the heap will ever have.
bool page_supply_prewarm(size_t size, bool fixed);
bool page_supply_is_fixed(void);
