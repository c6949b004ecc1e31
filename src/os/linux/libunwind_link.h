// libunwind, loaded at run time and driven through its remote interface. Its local one keeps a pipe, takes
// the loader's lock and guesses where tables are missing; with our own accessors it does none of that.

#pragma once

#include <stdbool.h>

#include "os/linux/libunwind_abi.h"
#include "os/machine.h"

// What libunwind sees of the process. It is the `arg` of every accessor.
typedef struct unwind_view {
  os_frame first;
  bool (*read)(struct unwind_view *view, unw_word_t address, unw_word_t *word);
  uintptr_t real_span;  // the last byte of a span that is read as it is, without asking `read`
  bool covered;         // out: the last search found a table for the code
  bool signal;          // out: and the table is of a signal's frame
} unwind_view;

typedef struct {
  int (*init_remote)(unw_cursor_t *, unw_addr_space_t, void *view);
  int (*get_reg)(unw_cursor_t *, unw_regnum_t, unw_word_t *);
  void (*flush_cache)(unw_addr_space_t, unw_word_t start, unw_word_t end);
  unw_addr_space_t uncached;  // for questions asked once
  unw_addr_space_t cached;
  uintptr_t fiber_return;  // what a function started by makecontext returns to
} libunwind_link;

extern libunwind_link libunwind;

// Call with signals blocked.
int libunwind_step(unw_cursor_t *cursor);

// A `read` that gives the process's real memory.
bool unwind_read_memory(unwind_view *view, unw_word_t address, unw_word_t *word);
