// Reads /proc through the calling thread, because the process's own files are empty once its first thread
// has ended.

#include "os/address_space.h"

#include <fcntl.h>
#include <string.h>

#include "os/linux/syscall.h"
#include "os/os.h"

static uintptr_t take_hexadecimal(const char **text) {
  uintptr_t number = 0;
  for (; **text > '-'; ++*text) number = number * 16 + (uintptr_t)(**text - (**text > '9' ? 'a' - 10 : '0'));
  ++*text;
  return number;
}

static bool starts_with(const char *text, const char *start) {
  while (*start && *start == *text) start++, text++;
  return !*start;
}

static bool holds_data(const char *access, const char *name) {
  if (access[0] != 'r' || starts_with(name, "[v")) return false;
  // Shared anonymous memory and huge pages have the names of files.
  if (!*name || *name == '[' || starts_with(name, "/dev/zero") || starts_with(name, "/anon_hugepage"))
    return true;
  bool is_file = *name == '/' && (!starts_with(name, "/dev/") || starts_with(name, "/dev/shm/"));
  return is_file && access[1] == 'w' && access[3] == 'p';
}

// A line is "START-END ACCESS OFFSET DEVICE INODE NAME".
static void visit_line(const char *line, os_data_visitor *visit, void *context) {
  enum { FIELDS_BEFORE_NAME = 4 };
  uintptr_t start = take_hexadecimal(&line);
  uintptr_t end = take_hexadecimal(&line);
  const char *name = line;
  for (int field = 0; field < FIELDS_BEFORE_NAME; field++) {
    while (*name && *name != ' ') name++;
    while (*name == ' ') name++;
  }
  if (holds_data(line, name)) visit(start, end, line[2] == 'x', context);
}

bool os_each_data_mapping(os_data_visitor *visit, void *context) {
  enum { CHUNK_BYTES = 4096, LINE_BYTES = 128 };
  long file = SYSCALL(openat, AT_FDCWD, "/proc/thread-self/maps", O_RDONLY | O_CLOEXEC);
  // Kernels before 3.17 have only this.
  if (file < 0) file = SYSCALL(openat, AT_FDCWD, "/proc/self/maps", O_RDONLY | O_CLOEXEC);
  if (file < 0) return false;
  char chunk[CHUNK_BYTES];
  char line[LINE_BYTES] = "";  // cut short: the start of a name says enough
  size_t used = 0;
  long length;
  while ((length = SYSCALL(read, file, chunk, sizeof chunk)) > 0) {
    for (long at = 0; at < length; at++) {
      if (chunk[at] == '\n') {
        line[used] = '\0';
        visit_line(line, visit, context);
        used = 0;
      } else if (used < sizeof line - 1) {
        line[used++] = chunk[at];
      }
    }
  }
  SYSCALL(close, file);
  return length == 0;
}

static bool was_written(uint64_t entry) {
  enum { SWAPPED_BIT = 62 };  // and above it, present
  return entry >> SWAPPED_BIT;
}

// Under an emulator the table may describe other addresses or another size of page, and then denies that the
// stack in use was written.
os_file os_open_page_table(void) {
  os_file file =
      (os_file)SYSCALL(openat, AT_FDCWD, "/proc/thread-self/pagemap", O_RDONLY | O_CLOEXEC | O_LARGEFILE);
  uint64_t entry = 0;
  SYSCALL(pread64, file, &entry, sizeof entry, (uintptr_t)&entry / os_page_size() * sizeof entry);
  if (was_written(entry)) return file;
  os_close(file);
  return -1;
}

void os_each_written_range(os_file page_table, uintptr_t start, uintptr_t end, os_mapping_visitor *visit,
                           void *context) {
  enum { ENTRIES = 1024 };
  uint64_t entries[ENTRIES];
  size_t page = os_page_size();
  while (start < end) {
    size_t wanted = min_size((end - 1) / page - start / page + 1, ENTRIES);
    long length =
        SYSCALL(pread64, page_table, entries, wanted * sizeof *entries, start / page * sizeof *entries);
    if (length <= 0) {
      visit(start, end, context);
      return;
    }
    size_t count = (size_t)length / sizeof *entries;
    for (size_t at = 0; at < count;) {
      size_t first = at;
      while (at < count && was_written(entries[at]) == was_written(entries[first])) at++;
      uintptr_t stop = min_size(round_down(start, page) + (at - first) * page, end);
      if (was_written(entries[first])) visit(start, stop, context);
      start = stop;
    }
  }
}
