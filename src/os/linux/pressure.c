// How close the process is to running out of memory, by its cgroups and the kernel's stall figures.

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

#include "os/linux/syscall.h"
#include "os/linux/thread.h"
#include "os/os.h"

// The share of the last ten seconds in which some task waited for memory.
enum { STALLED_PERCENT = 10 };
enum { FILE_BYTES = 4096 };

// Version 1 spells "no limit" as a huge number.
#define NO_LIMIT ((uint64_t)1 << 60)

typedef struct {
  const char *entry;  // what precedes the group's path in /proc/self/cgroup
  const char *mount;
  const char *hard_limit, *soft_limit, *usage;
  const char *active_cache, *inactive_cache;  // keys in memory.stat
} hierarchy;

static bool read_file(const char *folder, const char *name, char text[FILE_BYTES]) {
  char path[PATH_MAX];
  if (snprintf(path, sizeof path, "%s/%s", folder, name) >= (int)sizeof path) return false;
  long file = SYSCALL(openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
  if (syscall_failed(file)) return false;
  long length = SYSCALL(read, file, text, FILE_BYTES - 1);
  SYSCALL(close, file);
  text[length > 0 ? length : 0] = '\0';
  return length > 0;
}

// strtoull needs a locale, which is not set up at the first malloc.
static uint64_t decimal_at(const char *at) {
  uint64_t number = 0;
  for (; *at >= '0' && *at <= '9'; at++) number = number * 10 + (uint64_t)(*at - '0');
  return number;
}

static uint64_t number_after(const char *text, const char *key, uint64_t otherwise) {
  const char *at = strstr(text, key);
  if (!at) return otherwise;
  at += strlen(key);
  return *at >= '0' && *at <= '9' ? decimal_at(at) : otherwise;
}

static uint64_t number_in(const char *folder, const char *name, uint64_t otherwise) {
  char text[FILE_BYTES];
  return name && read_file(folder, name, text) ? number_after(text, "", otherwise) : otherwise;
}

size_t os_mapping_limit(void) {
  enum { KERNELS_DEFAULT = 65530 };
  return (size_t)number_in("/proc/sys/vm", "max_map_count", KERNELS_DEFAULT);
}

static uint64_t smaller(uint64_t a, uint64_t b) {
  return a < b ? a : b;
}

// Cached files count as room, since the kernel drops them before it kills.
static uint64_t group_headroom(const hierarchy *kind, const char *folder) {
  uint64_t room =
      smaller(number_in(folder, kind->hard_limit, NO_LIMIT), number_in(folder, kind->soft_limit, NO_LIMIT));
  if (room >= NO_LIMIT) return UINT64_MAX;
  char stat[FILE_BYTES];
  if (read_file(folder, "memory.stat", stat)) {
    room += number_after(stat, kind->active_cache, 0) + number_after(stat, kind->inactive_cache, 0);
  }
  return room - smaller(room, number_in(folder, kind->usage, 0));
}

// A limit on any group above ours binds us too.
static uint64_t hierarchy_headroom(const hierarchy *kind, const char *groups) {
  const char *path = strstr(groups, kind->entry);
  if (!path) return UINT64_MAX;
  path += strlen(kind->entry);
  char folder[PATH_MAX];
  (void)snprintf(folder, sizeof folder, "%s%.*s", kind->mount, (int)strcspn(path, "\n"), path);
  uint64_t room = UINT64_MAX;
  for (;;) {
    room = smaller(room, group_headroom(kind, folder));
    char *slash = strrchr(folder + strlen(kind->mount), '/');
    if (!slash) return room;
    *slash = '\0';
  }
}

size_t os_memory_headroom(void) {
  char text[FILE_BYTES];
  if (!linux_helper_may_open_files()) return SIZE_MAX;
  if (read_file("/proc/pressure", "memory", text) && number_after(text, "some avg10=", 0) >= STALLED_PERCENT)
    return 0;
  if (!read_file("/proc/self", "cgroup", text)) return SIZE_MAX;
  const hierarchy first = {":memory:",
                           "/sys/fs/cgroup/memory",
                           "memory.limit_in_bytes",
                           NULL,
                           "memory.usage_in_bytes",
                           "\ntotal_active_file ",
                           "\ntotal_inactive_file "};
  const hierarchy second = {"0::",
                            "/sys/fs/cgroup",
                            "memory.max",
                            "memory.high",
                            "memory.current",
                            "\nactive_file ",
                            "\ninactive_file "};
  return (size_t)smaller(hierarchy_headroom(strstr(text, first.entry) ? &first : &second, text), SIZE_MAX);
}
