#include "cli/leaks/spool.h"

#include <fcntl.h>
#include <glib-unix.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/message.h"
#include "cli/system.h"

// Anyone may write to the inner folder, as the game may change its user, but only the game knows its name.
enum { OUTER_MODE = 0711, INNER_MODE = 01733 };
enum { LOOK_EVERY_MS = 1000, WRITER_PATIENCE_US = 3000000, WRITER_POLL_US = 2000 };

struct spool {
  char *outer, *inner;
  int changes, closing[2];  // descriptors
  GThread *thread;
  spool_taker *take;
  void *context;
};

static GBytes *map_file(const char *path) {
  int descriptor = open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
  g_autoptr(GMappedFile) mapped = descriptor < 0 ? NULL : g_mapped_file_new_from_fd(descriptor, FALSE, NULL);
  if (descriptor >= 0) close(descriptor);
  return mapped ? g_mapped_file_get_bytes(mapped) : NULL;
}

// A file's name starts with the id of its writer.
static bool writer_lives(const char *name) {
  pid_t pid = (pid_t)g_ascii_strtoll(name, NULL, 10);
  return pid > 0 && (kill(pid, 0) == 0 || errno == EPERM);
}

// Takes each whole capture. With a `deadline_us`, waits until then for the rest, and leaves nothing behind.
static void take_files(spool *box, gint64 deadline_us) {
  g_autoptr(GDir) folder = g_dir_open(box->inner, 0, NULL);
  for (const char *name; folder && (name = g_dir_read_name(folder));) {
    g_autofree char *path = g_build_filename(box->inner, name, NULL);
    g_autoptr(GBytes) file = map_file(path);
    while (file && !capture_is_whole(file) && g_get_monotonic_time() < deadline_us && writer_lives(name)) {
      g_usleep(WRITER_POLL_US);
      g_bytes_unref(file);
      file = map_file(path);
    }
    if (!deadline_us && !(file && capture_is_whole(file))) continue;
    unlink(path);
    if (!file || !g_bytes_get_size(file)) continue;
    g_autofree char *problem = NULL;
    capture *arrived = capture_parse(file, &problem);
    if (arrived) box->take(arrived, box->context);
    if (!arrived) say("the capture of process %.*s %s", (int)strcspn(name, "-"), name, problem);
  }
}

static void *watch(void *spooled) {
  spool *box = spooled;
  struct pollfd waited[] = {{.fd = box->closing[0], .events = POLLIN},
                            {.fd = box->changes, .events = POLLIN}};
  // A user can run out of watches, and a writer can be killed before it closes its file.
  while (poll(waited, G_N_ELEMENTS(waited), LOOK_EVERY_MS) < 0 || !waited[0].revents) {
    char events[4096];
    while (read(box->changes, events, sizeof events) > 0) continue;
    take_files(box, 0);
  }
  return NULL;
}

spool *spool_open(spool_taker *take, void *context) {
  g_autoptr(GError) error = NULL;
  g_autofree char *outer = g_dir_make_tmp("poolhall-XXXXXX", &error);
  if (!outer) fail("cannot make a folder for the captures: %s; set TMPDIR", error->message);
  g_autofree char *secret = g_uuid_string_random();
  spool *box = g_new(spool, 1);
  *box = (spool){.outer = g_canonicalize_filename(outer, NULL), .take = take, .context = context};
  box->inner = g_build_filename(box->outer, secret, NULL);
  if (!g_unix_open_pipe(box->closing, FD_CLOEXEC, NULL) || mkdir(box->inner, 0) != 0 ||
      chmod(box->inner, INNER_MODE) != 0 || chmod(outer, OUTER_MODE) != 0)
    fail("cannot prepare %s: %s", box->inner, g_strerror(errno));
  box->changes = watch_folder(box->inner);
  // Signals are for the main thread, which passes them on to the game.
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  box->thread = g_thread_new("reports", watch, box);
  pthread_sigmask(SIG_SETMASK, &before, NULL);
  return box;
}

const char *spool_folder(const spool *box) {
  return box->inner;
}

void spool_close(spool *box) {
  close(box->closing[1]);
  g_thread_join(box->thread);
  // Under another name it takes no new file, so none can slip in after the last look.
  char *closed = g_build_filename(box->outer, "closed", NULL);
  if (rename(box->inner, closed) == 0) {
    g_free(box->inner);
    box->inner = g_steal_pointer(&closed);
  }
  g_free(closed);
  take_files(box, g_get_monotonic_time() + WRITER_PATIENCE_US);
  rmdir(box->inner);
  rmdir(box->outer);
  close(box->closing[0]);
  close(box->changes);
  g_free(box->inner);
  g_free(box->outer);
  g_free(box);
}
