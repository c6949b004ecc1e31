// libunwind, loaded at run time and driven through its remote interface. Its local one keeps a pipe, takes
// the loader's lock and guesses where tables are missing; with our own accessors it does none of that.

#pragma once

#include <libunwind.h>
#include <stdbool.h>

// What libunwind sees of the process. It is the `arg` of every accessor.
typedef struct unwind_view {
  unw_word_t pc, sp, fp;
  bool (*read)(struct unwind_view *view, unw_word_t address, unw_word_t *word);
  uintptr_t real_span;  // the last byte of a span that is read as it is, without asking `read`
  bool covered;         // out: the last search found a table for the code
  bool signal;          // out: and the table is of a signal's frame
} unwind_view;

typedef struct {
  __typeof__(unw_init_remote) *init_remote;
  __typeof__(unw_step) *step;
  __typeof__(unw_get_reg) *get_reg;
  __typeof__(unw_flush_cache) *flush_cache;
  unw_addr_space_t uncached;  // for questions asked once
  unw_addr_space_t cached;
  uintptr_t fiber_return;  // see os_fiber_return_address
} libunwind_link;

extern libunwind_link libunwind;

// A `read` that gives the process's real memory.
bool unwind_read_memory(unwind_view *view, unw_word_t address, unw_word_t *word);
