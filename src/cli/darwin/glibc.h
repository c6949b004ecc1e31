// The few names of glibc that the command uses, for macOS. The compiler includes this in each of its files.

#pragma once

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>

#define st_mtim st_mtimespec
#define st_ctim st_ctimespec

extern char **environ;

const char *sigabbrev_np(int number);
void closefrom(int lowest);

// For writing only.
typedef struct {
  ssize_t (*write)(void *cookie, const char *bytes, size_t length);
} cookie_io_functions_t;
FILE *fopencookie(void *cookie, const char *mode, cookie_io_functions_t functions);
