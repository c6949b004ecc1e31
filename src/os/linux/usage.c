#include "os/usage.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/resource.h>
#include <time.h>

#include "os/files.h"
#include "os/linux/kept_file.h"
#include "os/linux/syscall.h"
#include "os/os.h"

os_usage os_usage_of(os_scope scope) {
  enum { NS_PER_SECOND = 1000000000 };
  struct rusage usage = {0};
  SYSCALL(getrusage, scope == OS_THIS_THREAD ? RUSAGE_THREAD : RUSAGE_SELF, &usage);
  // The times in `usage` can be a whole scheduler tick behind.
  struct timespec cpu = {0};
  SYSCALL(clock_gettime, scope == OS_THIS_THREAD ? CLOCK_THREAD_CPUTIME_ID : CLOCK_PROCESS_CPUTIME_ID, &cpu);
  return (os_usage){(uint64_t)usage.ru_minflt + (uint64_t)usage.ru_majflt,
                    (uint64_t)cpu.tv_sec * NS_PER_SECOND + (uint64_t)cpu.tv_nsec};
}

// Opened for each use, these would now and then take the number that another thread expects to get.
static kept_file sizes, log_file;

static void keep_and_close(kept_file *kept, long file) {
  keep_file(kept, file);
  if (!syscall_failed(file)) SYSCALL(close, file);
}

void os_watch_resident_bytes(void) {
  if (is_kept_file(&sizes, sizes.descriptor)) SYSCALL(close, sizes.descriptor);
  keep_and_close(&sizes, SYSCALL(openat, AT_FDCWD, "/proc/self/statm", O_RDONLY | O_CLOEXEC));
}

uint64_t os_resident_bytes(void) {
  char text[64] = {0};
  if (is_kept_file(&sizes, sizes.descriptor)) SYSCALL(pread64, sizes.descriptor, text, sizeof text - 1);
  uint64_t pages = 0;
  const char *digit = strchr(text, ' ');
  while (digit && *++digit >= '0' && *digit <= '9') pages = pages * 10 + (uint64_t)(*digit - '0');
  return pages * os_page_size();
}

void os_open_log(const char *path) {
  enum { APPENDING = O_CREAT | O_APPEND | O_NONBLOCK | O_NOCTTY | O_CLOEXEC | O_LARGEFILE };
  long file = SYSCALL(openat, AT_FDCWD, path, O_WRONLY | APPENDING, 0666);
  // A named pipe whose reader is yet to come.
  if (file == -ENXIO) file = SYSCALL(openat, AT_FDCWD, path, O_RDWR | APPENDING, 0666);
  keep_and_close(&log_file, file);
  log_file.known &= !syscall_failed(log_file.descriptor);
}

// A server may close all its descriptors as it starts.
static void append_to_file(const char *path, const char *text, size_t length) {
  if (log_file.known && !is_kept_file(&log_file, log_file.descriptor)) os_open_log(path);
  if (log_file.known) os_write_all((os_file)log_file.descriptor, text, length);
}

void os_log_to(const char *path, const char *text, size_t length) {
  uint64_t broken_pipe = (uint64_t)1 << (SIGPIPE - 1);
  uint64_t before = 0;
  SYSCALL(rt_sigprocmask, SIG_BLOCK, &broken_pipe, &before, sizeof before);
  if (path) append_to_file(path, text, length);
  if (!path) os_write_error(text, length);
  if (before & broken_pipe) return;
  SYSCALL(rt_sigtimedwait, &broken_pipe, NULL, &(struct timespec){0}, sizeof broken_pipe);
  SYSCALL(rt_sigprocmask, SIG_UNBLOCK, &broken_pipe, NULL, sizeof broken_pipe);
}
