// Which of the process's memory could hold the program's pointers. Safe in a signal handler.

#pragma once

#include "os/files.h"

// Visits, in address order, data segments, stacks and anonymous mappings that can be read, and never a
// device or a shared file. False if the system does not list them.
typedef void os_data_visitor(uintptr_t start, uintptr_t end, bool executable, void *context);
bool os_each_data_mapping(os_data_visitor *visit, void *context);

// Gives the file that os_each_written_range needs. Close it with os_close.
os_file os_open_page_table(void);

// Visits the parts of a range that may have been written: all of it, if `page_table` did not open.
typedef void os_mapping_visitor(uintptr_t start, uintptr_t end, void *context);
void os_each_written_range(os_file page_table, uintptr_t start, uintptr_t end, os_mapping_visitor *visit,
                           void *context);
