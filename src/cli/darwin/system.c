#include "cli/darwin/system.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <mach-o/dyld.h>
#include <unistd.h>

#include "cli/darwin/glibc.h"
#include "cli/message.h"
#include "cli/system.h"
#include "os/darwin/macho.h"

const char *own_path(void) {
  static char *path;
  char given[PATH_MAX];
  if (!path && _NSGetExecutablePath(given, &(uint32_t){sizeof given}) == 0) path = realpath(given, NULL);
  if (!path) fail("cannot tell where the command is installed: %s", g_strerror(errno));
  return path;
}

// sigwait does not say who sent a signal, so one that a terminal can send is taken to be the terminal's.
received_signal wait_for_signal(const sigset_t *signals) {
  received_signal received = {0};
  if (sigwait(signals, &received.number) != 0) return (received_signal){0};
  if (received.number != SIGINT && received.number != SIGQUIT) return received;
  int terminal = open("/dev/tty", O_RDONLY | O_NONBLOCK | O_CLOEXEC);
  received.from_terminal = terminal >= 0 && tcgetpgrp(terminal) == getpgrp();
  if (terminal >= 0) close(terminal);
  return received;
}

// kqueue tells when a file is made, but not when it is closed.
int watch_folder(const char *path) {
  (void)path;
  return -1;
}

const char *sigabbrev_np(int number) {
  g_autofree char *name = g_ascii_strup(number > 0 && number < NSIG ? sys_signame[number] : "?", -1);
  return g_intern_string(name);
}

void closefrom(int lowest) {
  for (int descriptor = lowest, end = MIN(getdtablesize(), OPEN_MAX); descriptor < end; descriptor++)
    close(descriptor);
}

typedef struct {
  void *cookie;
  cookie_io_functions_t functions;
} cookie_stream;

static int write_to_cookie(void *stream, const char *bytes, int length) {
  const cookie_stream *self = stream;
  return (int)self->functions.write(self->cookie, bytes, (size_t)length);
}

static int close_cookie(void *stream) {
  g_free(stream);
  return 0;
}

FILE *fopencookie(void *cookie, const char *mode, cookie_io_functions_t functions) {
  (void)mode;
  cookie_stream stream = {cookie, functions};
  return funopen(g_memdup2(&stream, sizeof stream), NULL, write_to_cookie, NULL, close_cookie);
}

// Gives 0 if the user has lifted these protections. It is in libSystem, but in no header of the SDK.
int csr_check(uint32_t lifted);

bool is_protected_by_sip(const char *path) {
  enum { UNRESTRICTED_FILES = 1 << 1 };
  struct stat facts;
  return stat(path, &facts) == 0 && facts.st_flags & SF_RESTRICTED && csr_check(UNRESTRICTED_FILES) != 0;
}

const char *symbol_in_shared_cache(const uint8_t *uuid, uint64_t address) {
  for (uint32_t index = 0; index < _dyld_image_count(); index++) {
    const char *header = (const char *)_dyld_get_image_header(index);
    macho_image image;
    if (!macho_read(header, SIZE_MAX, &image) || !image.uuid ||
        memcmp(image.uuid, uuid, MACHO_UUID_BYTES) != 0)
      continue;
    Dl_info found;
    bool is_inside = address >= image.start && address < image.code_end;
    return is_inside && dladdr(header + (address - image.start), &found) ? found.dli_sname : NULL;
  }
  return NULL;
}
