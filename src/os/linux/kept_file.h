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
  enum { HIGH_DESCRIPTOR = 700 };
  kept->known = !syscall_failed(SYSCALL(fstat, descriptor, &kept->identity));
  kept->descriptor = SYSCALL(fcntl, descriptor, F_DUPFD_CLOEXEC, HIGH_DESCRIPTOR);
}

static inline bool is_kept_file(const kept_file *kept, long descriptor) {
  struct stat now = {0};
  return kept->known && !syscall_failed(SYSCALL(fstat, descriptor, &now)) &&
         now.st_dev == kept->identity.st_dev && now.st_ino == kept->identity.st_ino;
}
