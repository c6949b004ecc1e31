// The figures of every allocator, as structures and as a table.

#pragma once

#include "engine/allocator.h"

// Copies a name for a message: cut to fit, with '?' for each control character. Gives `shown`.
enum { SHOWN_NAME_BYTES = 128 };
const char *shown_name(char shown[SHOWN_NAME_BYTES], const char *name);

// Hold the list's lock, or be sure that the allocator stays.
ph_stats stats_of(allocator *self);

// The same, while other threads are paused.
ph_stats stats_unlocked(allocator *self);

// From now on the peaks of destroyed allocators are kept, for stats_print_at_exit. Call at start-up.
void stats_keep_peaks(void);

// Call with the list's lock, as the allocator leaves the list.
void stats_remember(allocator *self);

// Prints the table on standard error, with a prewarm for each name that would have held its peak.
void stats_print_at_exit(void);
