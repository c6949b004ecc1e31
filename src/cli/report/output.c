#include "cli/report/output.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/message.h"
#include "cli/report/words.h"

// Opening these by name would empty a file that the stream is redirected to.
static int standard_stream(const char *path) {
  if (g_str_equal(path, "-") || g_str_equal(path, "/dev/stdout")) return STDOUT_FILENO;
  return g_str_equal(path, "/dev/stderr") ? STDERR_FILENO : -1;
}

bool output_is_stream(const char *path) {
  struct stat facts;
  return standard_stream(path) >= 0 ||
         (stat(path, &facts) == 0 && (S_ISCHR(facts.st_mode) || S_ISFIFO(facts.st_mode)));
}

bool output_is_standard_output(const char *path) {
  return standard_stream(path) == STDOUT_FILENO;
}

bool output_names_process(const char *pattern) {
  return strstr(pattern, "%p");
}

char *output_path(const char *pattern, uint64_t pid, bool plain) {
  GString *path = g_string_new(pattern);
  if (!plain && !output_names_process(pattern) && !output_is_stream(pattern)) {
    const char *name = file_name_of(pattern);
    const char *extension = strrchr(name, '.');
    g_string_insert(path, extension && extension != name ? extension - pattern : -1, ".%p");
  }
  g_autofree char *number = g_strdup_printf("%" PRIu64, pid);
  g_string_replace(path, "%p", number, 0);
  return g_string_free(path, FALSE);
}

static bool is_ours(const struct stat *facts) {
  return facts->st_uid == geteuid() || (facts->st_uid == 0 && !S_ISREG(facts->st_mode));
}

const char *output_obstacle(const char *path, bool is_private) {
  struct stat facts;
  if (standard_stream(path) >= 0) return NULL;
  if (lstat(path, &facts) != 0) {
    g_autofree char *folder = g_path_get_dirname(path);
    return errno == ENOENT && access(folder, W_OK | X_OK) == 0 ? NULL : g_strerror(errno);
  }
  if (S_ISDIR(facts.st_mode)) return g_strerror(EISDIR);
  if (!is_ours(&facts)) return "it belongs to another user";
  if (!is_private && access(path, W_OK) != 0 && errno != ENOENT) return g_strerror(errno);
  return is_private && S_ISLNK(facts.st_mode) ? "it is a symbolic link, which a capture never follows" : NULL;
}

// Gives a descriptor, or -1 and an `obstacle`.
static int open_descriptor(const char *path, bool is_private, const char **obstacle) {
  enum { PRIVATE_MODE = 0600, ORDINARY_MODE = 0666 };
  if (standard_stream(path) >= 0) return fcntl(standard_stream(path), F_DUPFD_CLOEXEC, 0);
  *obstacle = output_obstacle(path, is_private);
  if (*obstacle) return -1;
  struct stat facts;
  // A new file has neither the old one's mode nor its other names.
  if (is_private && lstat(path, &facts) == 0 && S_ISREG(facts.st_mode) && unlink(path) != 0) return -1;
  int flags = O_WRONLY | O_CLOEXEC | O_NOCTTY;
  if (lstat(path, &facts) != 0)
    return open(path, flags | O_CREAT | O_EXCL, is_private ? PRIVATE_MODE : ORDINARY_MODE);
  bool follows = S_ISLNK(facts.st_mode) && is_ours(&facts) && !is_private;
  int descriptor = open(path, flags | (follows ? O_CREAT : O_NOFOLLOW), ORDINARY_MODE);
  if (descriptor < 0) return -1;
  // What was opened is what counts: the path may have changed since it was looked at.
  if (fstat(descriptor, &facts) != 0 || !is_ours(&facts)) *obstacle = "it belongs to another user";
  if (!*obstacle && S_ISREG(facts.st_mode) && ftruncate(descriptor, 0) != 0) *obstacle = g_strerror(errno);
  if (!*obstacle) return descriptor;
  close(descriptor);
  return -1;
}

FILE *output_open(const char *path, bool is_private) {
  const char *obstacle = NULL;
  int descriptor = open_descriptor(path, is_private, &obstacle);
  if (descriptor >= 0) return fdopen(descriptor, "w");
  say("cannot write %s: %s", path, obstacle ? obstacle : g_strerror(errno));
  return NULL;
}

bool output_close(FILE *out, const char *path) {
  bool written = !ferror(out);
  written &= fclose(out) == 0;
  if (!written) say("cannot write %s: %s", g_str_equal(path, "-") ? "the report" : path, g_strerror(errno));
  return written;
}

bool output_save_capture(const char *path, GBytes *file) {
  FILE *out = output_open(path, true);
  if (!out) return false;
  fwrite(g_bytes_get_data(file, NULL), 1, g_bytes_get_size(file), out);
  return output_close(out, path);
}
