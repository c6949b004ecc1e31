// Finds a file again by its identity.

#pragma once

#include <stdint.h>

// Opens for writing the file with this identity, if `path` still leads to it. Gives a descriptor, or -1.
int reopen_if_same(const char *path, uint64_t device, uint64_t inode);
