// The environment, sandboxes and standard error on Linux.

#include <errno.h>
#include <fcntl.h>
#include <linux/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "os/linux/kept_file.h"
#include "os/linux/syscall.h"
#include "os/os.h"

static _Atomic bool sandboxed;

void os_start(void) {
  if (SYSCALL(prctl, PR_GET_SECCOMP) > 0) os_note_sandbox();
}

void os_note_sandbox(void) {
  store_relaxed(&sandboxed, true);
}

bool os_is_sandboxed(void) {
  return load_relaxed(&sandboxed);
}

extern void *__libc_stack_end;

// Until libc sets environ, the variables are where the kernel put them: after argc and argv.
char *const *os_environment(void) {
  if (environ) return environ;
  char **start = __libc_stack_end;
  return start + 1 + (uintptr_t)start[0] + 1;
}

static kept_file kept;  // written at start

void os_keep_standard_error(void) {
  keep_file(&kept, STDERR_FILENO);
}

void os_write_error(const char *text, size_t length) {
  long descriptor = STDERR_FILENO;
  if (kept.known && !is_kept_file(&kept, descriptor)) {
    descriptor = kept.descriptor;
    if (!is_kept_file(&kept, descriptor)) return;
  }
  while (length) {
    long written = SYSCALL(write, descriptor, text, length);
    if (written == -EINTR) continue;
    if (written <= 0) return;
    text += written;
    length -= (size_t)written;
  }
}
