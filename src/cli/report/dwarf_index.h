// Gives the functions, files and lines at an address from DWARF. A compilation unit is indexed when it is
// first asked about, since libdw's own search starts from the top of the unit for every address.

#pragma once

#include <elfutils/libdw.h>
#include <glib.h>

typedef struct dwarf_index dwarf_index;

// It is never freed.
dwarf_index *dwarf_index_new(Dwarf *dwarf);

// Appends a source_frame for each inlined call at `address`, innermost first, and one for the function that
// holds them; or nothing. `symbol` is that function in the symbol table, or NULL.
void dwarf_index_find(dwarf_index *index, uint64_t address, const char *symbol, GArray *frames);
