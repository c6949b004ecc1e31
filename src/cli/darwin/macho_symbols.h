// Names an address from a Mach-O symbol table.

#pragma once

#include "cli/darwin/macho_file.h"

typedef struct macho_symbols macho_symbols;

// `symbols` and `code` are the same build, and may be the same file. The table is never freed, and its names
// last as long as `symbols`.
macho_symbols *macho_symbols_read(const macho_slice *symbols, const macho_slice *code);

// Gives the function that `address` lies inside, or NULL. The nearest one before it would be a guess.
const char *macho_symbols_find(const macho_symbols *table, uint64_t address);

// Whether the file has kept the names of functions that it does not export.
bool macho_has_local_symbols(const macho_slice *slice);
