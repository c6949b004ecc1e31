// What the dynamic loader knows about modules. Nothing here takes its lock, and only
// os_loader_start makes a system call that a sandbox might forbid.

#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
  const void *handle;  // tells loaded modules apart; may be reused after an unload
  uintptr_t start;     // the mapping that holds the address asked about
  uintptr_t end;
  uintptr_t bias;
  const uint8_t *unwind_index;  // its .eh_frame_hdr, or NULL
} os_module;

void os_loader_start(void);

// Learns from a library that was just loaded how to find the folder of any other.
void os_loader_study(void *library);

bool os_module_at(uintptr_t address, os_module *module);

enum { OS_PATH_BYTES = 4096 };
void os_module_path(const os_module *module, char path[OS_PATH_BYTES]);

// Gives the build id's size, 0 if there is none.
size_t os_module_build_id(const os_module *module, const uint8_t **build_id);

// The program, the loader and the C library.
os_module os_program_module(void);
os_module os_loader_module(void);
os_module os_libc_module(void);

// False before the C library has started, and while the loader is changing its lists.
bool os_loader_is_ready(void);

// Makes dlopen safe in a constructor that runs before the C library's own.
void os_start_libc(void);

// Where the first thread's stack ends.
uintptr_t os_first_stack_end(void);

// Whether the address is in the library's own code, also where that is linked into the program.
bool os_is_own_code(uintptr_t address);
