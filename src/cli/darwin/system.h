// What only a running macOS can tell. The rest of this folder reads files, and is tested on Linux.

#pragma once

#include <stdbool.h>
#include <stdint.h>

// Whether System Integrity Protection is on and covers the file.
bool is_protected_by_sip(const char *path);

// The system's libraries are in dyld's shared cache and have no files. Gives the symbol at an address, before
// the slide, of one that the command has loaded too; or else NULL.
const char *symbol_in_shared_cache(const uint8_t *uuid, uint64_t address);
