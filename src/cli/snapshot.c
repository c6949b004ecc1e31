// `poolhall snapshot`: asks a running game for a capture, as capture/snapshot.h describes.

#include "capture/snapshot.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/message.h"
#include "cli/report/capture.h"
#include "cli/report/output.h"
#include "cli/subcommand.h"
#include "os/pause.h"

enum { POLL_US = 5000, POLLS_PER_REQUEST = 40, SECONDS_TO_ANSWER = 10, SECONDS_TO_FINISH = 120 };

static char *output;

static const GOptionEntry flags[] = {
    {"output", 'o', 0, G_OPTION_ARG_FILENAME, (void *)&output,
     "Write the capture here instead of poolhall.PID.NUMBER.capture; %p is the process's id", "PATH"},
    G_OPTION_ENTRY_NULL,
};

static bool shows_mark(const char *thread_folder) {
  g_autofree char *path = g_build_filename(thread_folder, "maps", NULL);
  g_autofree char *mappings = NULL;
  return g_file_get_contents(path, &mappings, NULL, NULL) && strstr(mappings, "/memfd:" SNAPSHOT_MARK " ");
}

// Gives the folder in /proc of a live thread, since the first may have ended. The signal would kill a
// process that does not expect it, so this makes sure that it does.
static char *find_tracking_thread(pid_t pid) {
  g_autofree char *threads = g_strdup_printf("/proc/%d/task", pid);
  struct stat status;
  if (stat(threads, &status) != 0) fail("there is no process %d", pid);
  if (status.st_uid != geteuid()) fail("process %d is another user's; only they can take a snapshot", pid);
  g_autoptr(GDir) listing = g_dir_open(threads, 0, NULL);
  for (const char *name; listing && (name = g_dir_read_name(listing));) {
    g_autofree char *folder = g_build_filename(threads, name, NULL);
    if (shows_mark(folder)) return g_steal_pointer(&folder);
  }
  fail("process %d is not being tracked; give the id of a game that runs under `poolhall leaks`", pid);
}

static char *choose_path(pid_t pid) {
  if (output) return output_path(output, (uint64_t)pid, true);
  for (unsigned number = 1;; number++) {
    g_autofree char *path = g_strdup_printf("poolhall.%d.%u.capture", pid, number);
    struct stat status;
    if (lstat(path, &status) != 0) return g_steal_pointer(&path);
  }
}

static gint64 deadline_in(int seconds) {
  return g_get_monotonic_time() + seconds * G_USEC_PER_SEC;
}

static bool is_taken(int file) {
  struct stat status;
  return fstat(file, &status) == 0 && status.st_nlink == 0;
}

// Gives the file that the process has taken.
static int ask(pid_t pid, const char *thread_folder) {
  g_autofree char *folder_path = g_strconcat(thread_folder, "/root" SNAPSHOT_FOLDER, NULL);
  guint32 number = g_random_int() & ~(guint32)SNAPSHOT_GLANCE;
  g_autofree char *name = g_strdup_printf(SNAPSHOT_NAME, number);
  int folder = open(folder_path, O_PATH | O_DIRECTORY);
  int file = folder < 0 ? -1 : openat(folder, name, O_RDWR | O_CREAT | O_EXCL, S_IRUSR | S_IWUSR);
  if (file < 0)
    fail("cannot make a file in the " SNAPSHOT_FOLDER " of process %d: %s", pid, g_strerror(errno));
  gint64 deadline = deadline_in(SECONDS_TO_ANSWER);
  for (unsigned poll = 0; !is_taken(file) && g_get_monotonic_time() < deadline; poll++) {
    // By a later request the process may have run another program.
    if (poll % POLLS_PER_REQUEST == 0 &&
        (!shows_mark(thread_folder) ||
         sigqueue(pid, OS_TOOL_SIGNAL, (union sigval){.sival_int = (int)number}))) {
      break;
    }
    g_usleep(POLL_US);
  }
  if (unlinkat(folder, name, 0) == 0) fail("process %d did not answer; it may be stopped, or ending", pid);
  close(folder);
  return file;
}

static GBytes *wait_for_capture(pid_t pid, int file) {
  gint64 deadline = deadline_in(SECONDS_TO_FINISH);
  for (;; g_usleep(POLL_US)) {
    bool may_go_on = kill(pid, 0) == 0 && g_get_monotonic_time() < deadline;
    g_autoptr(GMappedFile) mapped = g_mapped_file_new_from_fd(file, FALSE, NULL);
    g_autoptr(GBytes) bytes = mapped ? g_mapped_file_get_bytes(mapped) : NULL;
    if (bytes && capture_is_whole(bytes)) return g_steal_pointer(&bytes);
    if (!may_go_on)
      fail("process %d did not finish its capture; it may have ended, or " SNAPSHOT_FOLDER " is full", pid);
  }
}

static int snapshot(char **operands, char **settings) {
  (void)settings;
  guint64 number = 0;
  if (!operands[0] || operands[1] ||
      !g_ascii_string_to_unsigned(g_strstrip(operands[0]), 10, 1, G_MAXINT, &number, NULL)) {
    fail_usage("snapshot takes the id of one process, as in: poolhall snapshot $(pidof GAME)");
  }
  pid_t pid = (pid_t)number;
  g_autofree char *thread_folder = find_tracking_thread(pid);
  g_autofree char *path = choose_path(pid);
  const char *obstacle = output_obstacle(path, true);
  if (obstacle) fail("cannot write %s: %s", path, obstacle);
  g_autoptr(GBytes) bytes = wait_for_capture(pid, ask(pid, thread_folder));
  if (!output_save_capture(path, bytes)) return EXIT_FAILURE;
  if (!output_is_standard_output(path)) puts(path);
  return 0;
}

const subcommand snapshot_subcommand = {
    .name = "snapshot",
    .summary = "Take a capture of a game that is running under `poolhall leaks`",
    .operands = "PID",
    .details =
        "Prints the capture's name. `poolhall report` shows one capture, and `poolhall diff` what grew "
        "between two.",
    .flags = flags,
    .main = snapshot,
};
