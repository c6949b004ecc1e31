#include "cli/running.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "capture/snapshot.h"
#include "cli/message.h"
#include "cli/report/capture.h"
#include "os/pause.h"

enum { POLL_US = 5000, POLLS_PER_REQUEST = 40, POLLS_FOR_ONE_THREAD = 600 };
enum { SECONDS_TO_ANSWER = 10, SECONDS_TO_FINISH = 120 };

static pid_t parse_id(const char *subcommand_name, char **operands) {
  guint64 number = 0;
  if (!operands[0] || operands[1] ||
      !g_ascii_string_to_unsigned(g_strstrip(operands[0]), 10, 1, G_MAXINT, &number, NULL)) {
    fail_usage("%s takes the id of one process, as in: poolhall %s $(pidof GAME)", subcommand_name,
               subcommand_name);
  }
  return (pid_t)number;
}

static bool shows_mark(const char *thread_folder) {
  g_autofree char *path = g_build_filename(thread_folder, "maps", NULL);
  g_autofree char *mappings = NULL;
  return g_file_get_contents(path, &mappings, NULL, NULL) && strstr(mappings, "/memfd:" SNAPSHOT_MARK " ");
}

// Gives the folder in /proc of a live thread, since the first may have ended. The signal would kill a
// process that does not expect it, so this gives NULL unless it does.
static char *find_tracking_thread(pid_t pid) {
  g_autofree char *threads = g_strdup_printf("/proc/%d/task", pid);
  g_autoptr(GDir) listing = g_dir_open(threads, 0, NULL);
  for (const char *name; listing && (name = g_dir_read_name(listing));) {
    g_autofree char *folder = g_build_filename(threads, name, NULL);
    if (shows_mark(folder)) return g_steal_pointer(&folder);
  }
  return NULL;
}

static bool is_tracking(pid_t pid) {
  g_autofree char *thread_folder = find_tracking_thread(pid);
  return thread_folder != NULL;
}

static guint64 resident_pages(pid_t pid) {
  g_autofree char *path = g_strdup_printf("/proc/%d/statm", pid);
  g_autofree char *text = NULL;
  const char *second = g_file_get_contents(path, &text, NULL, NULL) ? strchr(text, ' ') : NULL;
  return second ? g_ascii_strtoull(second, NULL, 10) : 0;
}

// The id at hand is often that of the command itself. Of what it started, the largest is the game.
static pid_t find_game(pid_t given) {
  if (is_tracking(given)) return given;
  g_autoptr(GArray) family = g_array_new(FALSE, FALSE, sizeof(pid_t));
  g_array_append_val(family, given);
  pid_t game = given;
  for (guint index = 0; index < family->len; index++) {
    pid_t pid = g_array_index(family, pid_t, index);
    if (is_tracking(pid) && (game == given || resident_pages(pid) > resident_pages(game))) game = pid;
    g_autofree char *path = g_strdup_printf("/proc/%d/task/%d/children", pid, pid);
    g_autofree char *children = NULL;
    if (!g_file_get_contents(path, &children, NULL, NULL)) continue;
    char *at = children;
    for (pid_t child; (child = (pid_t)strtol(at, &at, 10)) > 0;) g_array_append_val(family, child);
  }
  return game;
}

pid_t running_find_game(const char *subcommand_name, char **operands) {
  pid_t pid = find_game(parse_id(subcommand_name, operands));
  g_autofree char *threads = g_strdup_printf("/proc/%d/task", pid);
  struct stat status;
  if (stat(threads, &status) != 0) fail("there is no process %d", pid);
  if (status.st_uid != geteuid()) fail("process %d is another user's; only they can take a snapshot", pid);
  if (!is_tracking(pid))
    fail(
        "process %d is not being tracked; give the id of a game that runs under `poolhall leaks` or "
        "`poolhall frames`",
        pid);
  return pid;
}

static gint64 deadline_in(int seconds) {
  return g_get_monotonic_time() + seconds * G_USEC_PER_SEC;
}

static bool is_taken(int file) {
  struct stat status;
  return fstat(file, &status) == 0 && status.st_nlink == 0;
}

// A signal for the whole process wakes one thread and may then be taken by another, and the first one's
// epoll_wait fails with no handler to hide it. So that is only for when the thread does not answer.
static bool send_request(pid_t pid, const char *thread_folder, guint32 number, bool to_any_thread) {
  union sigval value = {.sival_int = (int)number};
  if (to_any_thread) return sigqueue(pid, OS_TOOL_SIGNAL, value) == 0;
  siginfo_t request = {.si_signo = OS_TOOL_SIGNAL, .si_code = SI_QUEUE};
  request.si_value = value;
  long thread = strtol(strrchr(thread_folder, '/') + 1, NULL, 10);
  return syscall(SYS_rt_tgsigqueueinfo, pid, thread, OS_TOOL_SIGNAL, &request) == 0;
}

// Gives the file that the process has taken, or -1 if it is tracking no more.
static int ask(pid_t pid, const char *thread_folder, bool glance) {
  g_autofree char *folder_path = g_strconcat(thread_folder, "/root" SNAPSHOT_FOLDER, NULL);
  guint32 number = (g_random_int() & ~(guint32)SNAPSHOT_GLANCE) | (glance ? SNAPSHOT_GLANCE : 0);
  g_autofree char *name = g_strdup_printf(SNAPSHOT_NAME, number);
  int folder = open(folder_path, O_PATH | O_DIRECTORY);
  int file = folder < 0 ? -1 : openat(folder, name, O_RDWR | O_CREAT | O_EXCL, S_IRUSR | S_IWUSR);
  if (file < 0 && shows_mark(thread_folder))
    fail("cannot make a file in the " SNAPSHOT_FOLDER " of process %d: %s", pid, g_strerror(errno));
  gint64 deadline = deadline_in(SECONDS_TO_ANSWER);
  for (unsigned poll = 0; file >= 0 && !is_taken(file) && g_get_monotonic_time() < deadline; poll++) {
    // By a later request the process may have run another program.
    if (poll % POLLS_PER_REQUEST == 0 &&
        (!shows_mark(thread_folder) ||
         !send_request(pid, thread_folder, number, poll >= POLLS_FOR_ONE_THREAD))) {
      break;
    }
    g_usleep(POLL_US);
  }
  if (file >= 0 && unlinkat(folder, name, 0) == 0) {
    if (shows_mark(thread_folder)) fail("process %d did not answer; it may be stopped, or ending", pid);
    close(file);
    file = -1;
  }
  if (folder >= 0) close(folder);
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

GBytes *running_take_capture(pid_t pid, bool glance) {
  g_autofree char *thread_folder = find_tracking_thread(pid);
  int file = thread_folder ? ask(pid, thread_folder, glance) : -1;
  if (file < 0) return NULL;
  GBytes *bytes = wait_for_capture(pid, file);
  close(file);
  return bytes;
}
