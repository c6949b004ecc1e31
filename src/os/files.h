// The files and processes that a capture passes through. Everything here is safe in a signal handler,
// keeps errno, and gives a negative file on failure.

#pragma once

#include "os/base.h"
#include "os/loader.h"

typedef int os_file;

// A new file that only its owner can read. Fails if the name is taken, even by a link.
os_file os_create_private(const char *path);

// Opens, and takes the name from, an empty file that this process's user has left for it.
os_file os_claim_private(const char *path);

// Makes such a file, of zeros, and gives its mapping, or NULL. What is written there outlives a crash.
void *os_map_new_file(const char *path, size_t size);

os_file os_create_nameless(void);
bool os_write_all(os_file file, const void *bytes, size_t length);
bool os_copy_file(os_file from, os_file to);
void os_close(os_file file);

// Lets a process that has used up its descriptors open a few more, if the hard limit allows.
void os_allow_more_files(void);

// These give an empty path if there is none.
void os_working_folder(char path[OS_PATH_BYTES]);
void os_resolve_path(char path[OS_PATH_BYTES]);

typedef struct {
  uint64_t device, inode;  // both 0 if it is closed
  char path[OS_PATH_BYTES];
} os_file_identity;
void os_identify_standard_error(os_file_identity *identity);

// Runs a program with `input` as its standard input, and gives its exit status, or OS_NOT_RUN. Only for a
// process that is ending, since it takes over the disposition of SIGCHLD.
enum { OS_NOT_RUN = -1 };
int os_run(char *const *arguments, char *const *environment, os_file input);

// Runs `work` on the stack that ends at `top`, in a copy of this process that the program cannot see. So it
// may open files and use os_run. It must end in os_exit, whose status this gives, or OS_NOT_RUN.
int os_call_apart(void (*work)(void *), void *argument, void *top);

// Puts a name into the process's list of mappings, where its own user can see it. Gives a page to unmap.
void *os_show_name(const char *name);
