// Names the code of one module from its files. Each system's format has its own definition of this.

#pragma once

#include "cli/report/capture.h"

typedef struct module_names module_names;

// Whether the file can be given as --debug-file.
bool is_debug_file(const char *path);

// Tells the user of each configured file that belongs to none of this capture's modules.
void debug_files_name_strangers(const capture *from);

// It is never freed.
module_names *module_names_open(const capture_module *module, const capture_process *process);

// Gives the symbol of the function that holds `address`, or NULL.
const char *module_names_symbol(const module_names *names, uint64_t address);

// Appends a source_frame for each inlined call at `address` and one for their function, or nothing.
void module_names_sources(module_names *names, uint64_t address, GArray *frames);

// Gives why names or lines are missing, worded to follow the module's name, or NULL.
const char *module_names_excuse(const module_names *names);
#define EXCUSE_FILE_MISSING "is not there to take names from; give --debug-file or --debug-dir"
#define EXCUSE_FILE_CHANGED \
  "is now another build, so it gives no names; give the one that ran as --debug-file"

// Gives a mangled symbol as its programmer wrote it, for the caller to free, or else NULL.
char *demangle(const char *symbol, bool with_parameters);
