// Writes a capture of the process as it is now. Safe in a signal handler, on a stack of 128 KiB.

#pragma once

#include "os/files.h"
#include "os/pause.h"
#include "track/check/errors.h"

// Why a capture is taken.
typedef struct {
  unsigned ending;  // CAPTURE_EXITED...
  int status;
  int forked_from;   // a process id, or 0
  bool glance;       // only the latest frames and their leading sites; no thread is paused
  const char *note;  // for the reader of the report; may be NULL
} occasion;

// `paused` includes the calling thread. False if the file did not take it all.
bool describe_process(os_file file, const occasion *why, const os_paused *paused);

// A capture of one error and no blocks, while other threads run.
bool describe_error(os_file file, const folded_error *error);
