// Names a module's code from ELF symbol tables and DWARF.

#include <libiberty/demangle.h>

#include "cli/report/debug_files.h"
#include "cli/report/dwarf_index.h"
#include "cli/report/module_names.h"
#include "cli/report/symbol_table.h"

struct module_names {
  module_files files;
  symbol_table *table;
  dwarf_index *dwarf;
  bool dwarf_was_read;
};

module_names *module_names_open(const capture_module *module, const capture_process *process) {
  module_names *names = g_new0(module_names, 1);
  names->files = debug_files_find(module, process);
  names->table = symbol_table_read(names->files.debug, names->files.code);
  return names;
}

const char *module_names_symbol(const module_names *names, uint64_t address) {
  return symbol_table_find(names->table, address);
}

void module_names_sources(module_names *names, uint64_t address, GArray *frames) {
  if (!names->dwarf_was_read) {
    names->dwarf_was_read = true;
    Dwarf *dwarf = debug_files_read_dwarf(names->files.debug);
    if (dwarf) names->dwarf = dwarf_index_new(dwarf);
  }
  if (names->dwarf) dwarf_index_find(names->dwarf, address, module_names_symbol(names, address), frames);
}

const char *module_names_excuse(const module_names *names) {
  if (names->dwarf_was_read ? names->dwarf != NULL : names->files.debug != NULL) return NULL;
  if (names->files.code || names->files.debug)
    return "has no debug information; build with -g, install its -dbgsym package, or give --debug-file";
  return names->files.changed ? EXCUSE_FILE_CHANGED : EXCUSE_FILE_MISSING;
}

char *demangle(const char *symbol, bool with_parameters) {
  return cplus_demangle(symbol, DMGL_AUTO | DMGL_ANSI | (with_parameters ? DMGL_PARAMS : 0));
}
