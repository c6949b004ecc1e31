#include "os/files.h"

#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "os/clock.h"
#include "os/darwin/darwin.h"
#include "os/os.h"

os_file os_create_private(const char *path) {
  KEEP_ERRNO;
  return open(path, O_RDWR | O_NOFOLLOW | O_CLOEXEC | O_CREAT | O_EXCL, S_IRUSR | S_IWUSR);
}

os_file os_create_nameless(void) {
  KEEP_ERRNO;
  char path[sizeof "/tmp/poolhall-2147483647-18446744073709551615"];
  (void)snprintf(path, sizeof path, "/tmp/poolhall-%d-%llu", getpid(), os_ns_since_1970());
  os_file file = os_create_private(path);
  if (file >= 0) unlink(path);
  return file;
}

bool os_write_all(os_file file, const void *bytes, size_t length) {
  KEEP_ERRNO;
  for (size_t done = 0; done < length;) {
    ssize_t written = write(file, (const char *)bytes + done, length - done);
    if (written == 0 || (written < 0 && errno != EINTR)) return false;
    if (written > 0) done += (size_t)written;
  }
  return true;
}

bool os_copy_file(os_file from, os_file to) {
  KEEP_ERRNO;
  char chunk[16 * KIB];
  ssize_t length = 0;
  for (off_t at = 0; (length = pread(from, chunk, sizeof chunk, at)) > 0; at += length) {
    if (!os_write_all(to, chunk, (size_t)length)) return false;
  }
  return length == 0;
}

void os_close(os_file file) {
  KEEP_ERRNO;
  close(file);
}

void os_allow_more_files(void) {
  enum { MORE_FILES = 64 };
  KEEP_ERRNO;
  struct rlimit limit;
  if (getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
  limit.rlim_cur = min_size(limit.rlim_cur + MORE_FILES, limit.rlim_max);
  setrlimit(RLIMIT_NOFILE, &limit);
}

static void path_of(os_file file, char path[OS_PATH_BYTES]) {
  if (fcntl(file, F_GETPATH, path) != 0) path[0] = '\0';
}

void os_resolve_path(char path[OS_PATH_BYTES]) {
  KEEP_ERRNO;
  os_file file = open(path, O_EVTONLY | O_CLOEXEC);
  path_of(file, path);
  close(file);
}

void os_working_folder(char path[OS_PATH_BYTES]) {
  strlcpy(path, ".", OS_PATH_BYTES);
  os_resolve_path(path);
}

static void identify(os_file file, os_file_identity *identity) {
  KEEP_ERRNO;
  struct stat status = {0};
  fstat(file, &status);
  identity->device = (uint64_t)status.st_dev;
  identity->inode = status.st_ino;
}

void os_identify_standard_error(os_file_identity *identity) {
  KEEP_ERRNO;
  identify(STDERR_FILENO, identity);
  path_of(STDERR_FILENO, identity->path);
}

// A list of file actions would allocate, so the process gives up its own input.
int os_run(char *const *arguments, char *const *environment, os_file input) {
  KEEP_ERRNO;
  signal(SIGCHLD, SIG_DFL);
  pid_t child = 0;
  if (dup2(input, STDIN_FILENO) < 0 || fcntl(STDIN_FILENO, F_SETFD, 0) < 0 ||
      posix_spawn(&child, arguments[0], NULL, NULL, arguments, environment) != 0) {
    return OS_NOT_RUN;
  }
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) continue;
  return WIFEXITED(status) ? WEXITSTATUS(status) : OS_NOT_RUN;
}

// --- Standard error

static os_file kept_error = -1;  // these two are written at start
static os_file_identity kept_identity;

// A process may start with room for 256 files.
void os_keep_standard_error(void) {
  enum { HIGH_DESCRIPTOR = 200 };
  KEEP_ERRNO;
  kept_error = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, HIGH_DESCRIPTOR);
  identify(kept_error, &kept_identity);
}

// The program may have closed either number and opened a file of its own under it.
static bool is_kept(os_file file) {
  os_file_identity now;
  identify(file, &now);
  return now.device == kept_identity.device && now.inode == kept_identity.inode;
}

void os_write_error(const char *text, size_t length) {
  if (kept_error < 0 || is_kept(STDERR_FILENO)) {
    os_write_all(STDERR_FILENO, text, length);
  } else if (is_kept(kept_error)) {
    os_write_all(kept_error, text, length);
  }
}
