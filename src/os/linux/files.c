#include "os/files.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "os/linux/signals.h"
#include "os/linux/syscall.h"
#include "os/machine.h"
#include "os/os.h"

enum { PRIVATE_WRITING = O_WRONLY | O_NOFOLLOW | O_CLOEXEC | O_LARGEFILE };

os_file os_create_private(const char *path) {
  return (os_file)SYSCALL(openat, AT_FDCWD, path, PRIVATE_WRITING | O_CREAT | O_EXCL, S_IRUSR | S_IWUSR);
}

os_file os_claim_private(const char *path) {
  os_file file = (os_file)SYSCALL(openat, AT_FDCWD, path, PRIVATE_WRITING | O_NONBLOCK | O_NOCTTY);
  if (file < 0) return file;
  struct stat status = {0};
  SYSCALL(fstat, file, &status);
  if (S_ISREG(status.st_mode) && !(status.st_mode & (S_IRWXG | S_IRWXO)) && status.st_nlink == 1 &&
      status.st_size == 0 && status.st_uid == (uid_t)SYSCALL(geteuid) &&
      SYSCALL(unlinkat, AT_FDCWD, path, 0) == 0) {
    return file;
  }
  os_close(file);
  return -EACCES;
}

void *os_map_new_file(const char *path, size_t size) {
  static char zeros[4 * KIB];
  os_file file =
      (os_file)SYSCALL(openat, AT_FDCWD, path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
  if (file < 0) return NULL;
  // Written out, since a hole on a full disk would raise SIGBUS later.
  size_t written = 0;
  while (written < size && os_write_all(file, zeros, sizeof zeros)) written += sizeof zeros;
  long base =
      written < size ? -ENOSPC : SYSCALL(mmap, NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  os_close(file);
  return syscall_failed(base) ? NULL : (void *)base;
}

os_file os_create_nameless(void) {
  return (os_file)SYSCALL(memfd_create, "poolhall capture", 0);
}

bool os_write_all(os_file file, const void *bytes, size_t length) {
  for (size_t done = 0; done < length;) {
    long written = SYSCALL(write, file, (const char *)bytes + done, length - done);
    if (written <= 0 && written != -EINTR) return false;
    if (written > 0) done += (size_t)written;
  }
  return true;
}

bool os_copy_file(os_file from, os_file to) {
  off_t position = 0;
  long copied = 1;
  while (copied > 0) copied = SYSCALL(sendfile, to, from, &position, MIB);
  return copied == 0;
}

void os_close(os_file file) {
  SYSCALL(close, file);
}

void os_allow_more_files(void) {
  enum { MORE_FILES = 64 };
  struct rlimit64 limit = {0};
  if (SYSCALL(prlimit64, 0, RLIMIT_NOFILE, NULL, &limit) != 0) return;
  limit.rlim_cur =
      limit.rlim_max - limit.rlim_cur > MORE_FILES ? limit.rlim_cur + MORE_FILES : limit.rlim_max;
  SYSCALL(prlimit64, 0, RLIMIT_NOFILE, &limit, NULL);
}

void os_working_folder(char path[OS_PATH_BYTES]) {
  if (SYSCALL(getcwd, path, OS_PATH_BYTES) <= 0 || path[0] != '/') path[0] = '\0';
}

// Leaves `path` alone on failure.
static void path_of(os_file file, char path[OS_PATH_BYTES]) {
  char link[sizeof "/proc/self/fd/-2147483648"];
  (void)snprintf(link, sizeof link, "/proc/self/fd/%d", file);
  long length = SYSCALL(readlinkat, AT_FDCWD, link, path, OS_PATH_BYTES - 1);
  if (length > 0) path[length] = '\0';
}

void os_resolve_path(char path[OS_PATH_BYTES]) {
  os_file file = (os_file)SYSCALL(openat, AT_FDCWD, path, O_PATH | O_CLOEXEC);
  if (file >= 0) {
    path_of(file, path);
    os_close(file);
  }
  if (file < 0 || path[0] != '/') path[0] = '\0';
}

void os_identify_standard_error(os_file_identity *identity) {
  struct stat status = {0};
  SYSCALL(fstat, STDERR_FILENO, &status);
  identity->device = status.st_dev;
  identity->inode = status.st_ino;
  identity->path[0] = '\0';
  path_of(STDERR_FILENO, identity->path);
}

typedef struct {
  char *const *arguments, *const *environment;
  os_file input;
  volatile bool failed;  // written by the child, which shares our memory until it has executed
} launch;

static int execute(void *argument) {
  launch *wanted = argument;
  // The input may have taken the number of a closed standard stream.
  if (SYSCALL(dup3, wanted->input, STDIN_FILENO, 0) == 0) os_close(wanted->input);
  SYSCALL(execve, wanted->arguments[0], wanted->arguments, wanted->environment);
  wanted->failed = true;
  return 0;
}

static int exit_status_of(long child) {
  if (child < 0) return OS_NOT_RUN;
  int status = 0;
  while (SYSCALL(wait4, child, &status, __WALL, NULL) == -EINTR) continue;
  return WIFEXITED(status) ? WEXITSTATUS(status) : OS_NOT_RUN;
}

// With no signal at its end, the copy is no child for the program's calls of wait either. It cannot share our
// memory: before glibc 2.25, libc's clone would wipe out this thread's id there.
int os_call_apart(void (*work)(void *), void *argument, void *top) {
  long child = SYSCALL(clone, CLONE_VFORK, NULL, NULL, NULL, NULL);
  if (child == 0) os_call_on_stack(work, argument, top);
  return exit_status_of(child);
}

int os_run(char *const *arguments, char *const *environment, os_file input) {
  enum { CHILD_STACK_BYTES = 4096, LOADER_FAILED = 127 };
  static _Atomic(void *) next;
  _Alignas(16) char stack[CHILD_STACK_BYTES];
  launch wanted = {arguments, environment, input, false};
  // If the program ignores the signal, the kernel throws the child's status away.
  linux_set_action(SIGCHLD, &(linux_action){0}, NULL);
  int status = exit_status_of(((__typeof__(clone) *)os_next_symbol(&next, "clone"))(
      execute, stack + sizeof stack, CLONE_VM | CLONE_VFORK | SIGCHLD, &wanted));
  return wanted.failed || status == LOADER_FAILED ? OS_NOT_RUN : status;
}

void *os_show_name(const char *name) {
  os_file file = (os_file)SYSCALL(memfd_create, name, MFD_CLOEXEC);
  if (file < 0) return NULL;
  long page = SYSCALL(mmap, NULL, os_page_size(), PROT_NONE, MAP_PRIVATE, file, 0);
  os_close(file);
  return syscall_failed(page) ? NULL : (void *)page;
}
