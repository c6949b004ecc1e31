// How reports spell sizes, times and the program's own text.

#pragma once

#include <inttypes.h>

#include "cli/report/capture.h"

enum { NS_PER_MS = 1000000, NS_PER_SECOND = 1000000000 };

static inline uint64_t nanoseconds_of(struct timespec time) {
  return (uint64_t)time.tv_sec * NS_PER_SECOND + (uint64_t)time.tv_nsec;
}

// Returned by value, so that `bytes_in_words(n).text` can be an argument of printf.
typedef struct {
  char text[96];
} words;

words number_in_words(uint64_t number);                      // 12,345
words count_in_words(uint64_t count, const char *singular);  // 1 block, 2 processes
words bytes_in_words(uint64_t bytes);                        // 4,157 bytes, 12.3 MiB
words amount_in_words(amount size);                          // 4,157 bytes in 3 blocks
words time_in_words(uint64_t ns);                            // 12 ms, 3.4 s, 2 min 05 s

// Appends `text` with control characters and invalid UTF-8 as \xNN, so that it cannot steer a terminal.
void append_printable(GString *out, const char *text);

// The caller frees it.
char *hex_of(capture_text bytes, const char *separator);

// Gives "module+0xoffset", or the bare address outside any module. The caller frees it.
char *address_in_words(const capture *from, capture_frame frame);

// The last part of a path, inside that path.
const char *file_name_of(const char *path);

// The name that the program was started under, without its folder.
const char *program_name(const capture *from);

// Gives the process's arguments. The caller frees them with g_strfreev.
char **arguments_of(const capture_process *process);

// Splits an option of the kind LIST, which may be NULL. The caller frees the items with g_strfreev.
char **split_list(const char *list);

bool is_capable_terminal(int descriptor);

// Whether `text` starts with, or holds, one of a list that ends with NULL.
bool starts_with_any(const char *text, const char *const *starts);
bool holds_any(const char *text, const char *const *parts);
