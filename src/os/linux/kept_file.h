// A file that stays open under a high number. The program may close that number and reuse it, so each use
// checks first.

#pragma once

#include <fcntl.h>
#include <sys/stat.h>

#include "os/linux/syscall.h"

typedef struct {
  bool known;
  long descriptor;
  struct stat identity;
} kept_file;

static inline void keep_file(kept_file *kept, long descriptor) {
  enum { HIGHEST = 700, LOWEST = 10 };
  kept->known = !syscall_failed(SYSCALL(fstat, descriptor, &kept->identity));
  // The limit on descriptors may be lower.
  long from = HIGHEST;
  do {
    kept->descriptor = SYSCALL(fcntl, descriptor, F_DUPFD_CLOEXEC, from);
  } while (kept->known && syscall_failed(kept->descriptor) && (from /= 2) >= LOWEST);
}

static inline bool is_kept_file(const kept_file *kept, long descriptor) {
  struct stat now = {0};
  return kept->known && !syscall_failed(SYSCALL(fstat, descriptor, &now)) &&
         now.st_dev == kept->identity.st_dev && now.st_ino == kept->identity.st_ino;
}
