// What the process was like when it started. By the time it ends it may have overwritten its arguments and
// environment, changed folder and closed its standard error.

#pragma once

#include "capture/format.h"
#include "os/files.h"

// Written at start.
typedef struct {
  capture_text command;  // each argument followed by a zero
  char **environment;    // less LD_PRELOAD
  char spool[OS_PATH_BYTES];
  char folder[OS_PATH_BYTES];
  char library_folder[OS_PATH_BYTES];
  os_file_identity standard_error;
} birth_facts;
INTERNAL birth_facts *birth;

// `spool` may be NULL. False if there is no memory.
bool birth_note(const char *spool);
