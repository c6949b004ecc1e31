#include "cli/leaks/ancestry.h"

#include <time.h>
#include <unistd.h>

#include "cli/leaks/helpers.h"
#include "cli/leaks/reopen.h"
#include "cli/report/words.h"

// Numbered as in proc(5).
enum { STAT_STATE = 3, STAT_PARENT = 4, STAT_CHILDREN_FAULTS = 11, STAT_START_TICKS = 22 };

static char *path_of(uint64_t pid, const char *name) {
  return g_strdup_printf("/proc/%" PRIu64 "/%s", pid, name);
}

static uint64_t stat_field(uint64_t pid, guint number) {
  g_autofree char *path = path_of(pid, "stat");
  g_autofree char *text = NULL;
  const char *name_end = g_file_get_contents(path, &text, NULL, NULL) ? strrchr(text, ')') : NULL;
  g_auto(GStrv) fields = g_strsplit(name_end ? name_end + 2 : "", " ", -1);
  return number - STAT_STATE < g_strv_length(fields) ? g_ascii_strtoull(fields[number - STAT_STATE], NULL, 10)
                                                     : 0;
}

static bool is_tracked(uint64_t pid) {
  static const char *const modes[] = {"POOLHALL_LEAKS=", "POOLHALL_CHECK=", "POOLHALL_FRAMES=", NULL};
  g_autofree char *path = path_of(pid, "environ");
  g_autofree char *text = NULL;
  size_t length = 0;
  if (!g_file_get_contents(path, &text, &length, NULL)) return false;
  bool preloads = false;
  bool tracks = false;
  for (const char *at = text; at < text + length; at += strlen(at) + 1) {
    preloads |= g_str_has_prefix(at, "LD_PRELOAD=") && strstr(at, "poolhall");
    tracks |= starts_with_any(at, modes);
  }
  return preloads && tracks;
}

static uint64_t start_of(uint64_t pid) {
  struct timespec up;
  clock_gettime(CLOCK_BOOTTIME, &up);
  uint64_t boot_ns = (uint64_t)g_get_real_time() * 1000 - nanoseconds_of(up);
  return boot_ns + stat_field(pid, STAT_START_TICKS) * (NS_PER_SECOND / (uint64_t)sysconf(_SC_CLK_TCK));
}

ancestry ancestry_of(uint64_t pid) {
  ancestry known = {.is_first = true, .had_children = stat_field(pid, STAT_CHILDREN_FAULTS)};
  while ((pid = stat_field(pid, STAT_PARENT)) && is_tracked(pid)) {
    g_autofree char *link = path_of(pid, "exe");
    g_autofree char *program = g_file_read_link(link, NULL);
    known.is_first = false;
    known.under_a_game |= !program || !is_helper(program);
    known.session_ns = start_of(pid);
  }
  return known;
}

int ancestry_reopen(uint64_t pid, uint64_t device, uint64_t inode) {
  for (; pid; pid = stat_field(pid, STAT_PARENT)) {
    g_autofree char *folder = path_of(pid, "fd");
    g_autoptr(GDir) descriptors = g_dir_open(folder, 0, NULL);
    for (const char *name; descriptors && (name = g_dir_read_name(descriptors));) {
      g_autofree char *path = g_build_filename(folder, name, NULL);
      int descriptor = reopen_if_same(path, device, inode);
      if (descriptor >= 0) return descriptor;
    }
  }
  return -1;
}
