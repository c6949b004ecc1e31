// Finds the files that can name a module's code. A file is used only if it is provably of the build that
// ran. Files stay open until the process ends.

#pragma once

#include <elfutils/libdw.h>

#include "cli/report/capture.h"

typedef struct {
  Elf *code;     // the program or library, or the user's copy; NULL if it is gone or has changed
  Elf *debug;    // what holds its debug information, which may be `code`; NULL if nothing does
  bool changed;  // another build now lies at its path
} module_files;

module_files debug_files_find(const capture_module *module, const capture_process *process);

// Gives the debug information in `debug` with the part that it shares with other files, or NULL.
Dwarf *debug_files_read_dwarf(Elf *debug);

// Gives the first section of this type, and of this name unless that is NULL; or NULL.
Elf_Scn *elf_section(Elf *file, GElf_Word type, const char *name);
