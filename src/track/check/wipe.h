// Clears what earlier blocks left in a big one.

#pragma once

#include <stddef.h>

// Fills the range with `byte`. Beyond its first 128 KiB it may be left zero instead, and not in memory.
void wipe(char *start, int byte, size_t size);
