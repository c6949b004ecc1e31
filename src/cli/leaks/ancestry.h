// What /proc tells of a process that is tracked without the command, and of those that started it.

#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct {
  bool is_first;      // its parent is not tracked
  bool under_a_game;  // some tracked ancestor is more than a helper
  bool had_children;
  uint64_t session_ns;  // since 1970: when its outermost tracked ancestor started, or 0
} ancestry;

ancestry ancestry_of(uint64_t pid);

// Opens for writing the file with this identity, if the process or one of its ancestors has it open.
// Gives a descriptor, or -1.
int ancestry_reopen(uint64_t pid, uint64_t device, uint64_t inode);
