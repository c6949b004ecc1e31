#include "cli/leaks/reopen.h"

#include <fcntl.h>
#include <sys/stat.h>

int reopen_if_same(const char *path, uint64_t device, uint64_t inode) {
  struct stat facts;
  if (stat(path, &facts) != 0 || (uint64_t)facts.st_dev != device || facts.st_ino != inode) return -1;
  // A pipe that has lost its reader would block the opening.
  int descriptor = open(path, O_WRONLY | O_NOCTTY | O_NONBLOCK);
  if (descriptor >= 0) fcntl(descriptor, F_SETFL, O_APPEND);
  return descriptor;
}
