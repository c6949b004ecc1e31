// Finds our own files, and puts a library into LD_PRELOAD.

#pragma once

#include <stdbool.h>

// Gives the absolute path of libpoolhall.so, beside the command or in ../lib, or ends the process.
// The caller frees it.
char *preload_find_library(void);

// The same, for any file that is installed with the library.
char *preload_find_file(const char *name);

// Makes a folder that all of this user's runs share, with a path that the loader can take. The caller frees
// it.
char *preload_own_folder(const char *inside);

// Whether `library` has a 32-bit twin.
bool preload_serves_32_bits(const char *library);

// Gives a name for `library`, and its twin, that survives in LD_PRELOAD. The caller frees it.
char *preload_name(const char *library);

// Puts `name` first in this process's LD_PRELOAD, and keeps the rest.
void preload_add(const char *name);
