#include "cli/system.h"

#include <sys/inotify.h>

#include "cli/message.h"

const char *own_path(void) {
  static char *path;
  g_autoptr(GError) error = NULL;
  if (!path) path = g_file_read_link("/proc/self/exe", &error);
  if (!path) fail("cannot tell where the command is installed: %s", error->message);
  return path;
}

received_signal wait_for_signal(const sigset_t *signals) {
  siginfo_t details;
  if (sigwaitinfo(signals, &details) < 0) return (received_signal){0};
  return (received_signal){details.si_signo, details.si_pid, details.si_code == SI_KERNEL};
}

int watch_folder(const char *path) {
  int changes = inotify_init1(IN_CLOEXEC | IN_NONBLOCK);
  inotify_add_watch(changes, path, IN_CLOSE_WRITE);
  return changes;
}
