// Puts the two questions of os/unwind.h to libunwind.
//
// A rule is found by letting libunwind step once through a made-up frame. Its two registers, and each word
// read from its stack, are symbols: numbers far from each other and from the module. Every result is then
// some symbol plus a constant, which tells how it was computed.

#include "os/unwind.h"

#include <string.h>

#include "os/linux/libunwind_link.h"
#include "os/linux/processor.h"

enum { SYMBOL_SP, SYMBOL_FP, FIRST_WORD_SYMBOL, SYMBOL_COUNT = 8 };
#define SYMBOL_SPACING ((uintptr_t)1 << (OS_CODE_ADDRESS_BITS - 5))

typedef struct {
  unwind_view view;
  uintptr_t origin;  // the first symbol's value
  size_t symbols;
  uintptr_t read_from[SYMBOL_COUNT];  // for a word's symbol, the address that was read
  size_t loaded;                      // the symbol that the rule calls BASE_LOADED
} made_up_frame;

static uintptr_t value_of(const made_up_frame *frame, size_t symbol) {
  return frame->origin + symbol * SYMBOL_SPACING;
}

static size_t symbol_near(const made_up_frame *frame, uintptr_t value) {
  return (value - frame->origin + SYMBOL_SPACING / 2) / SYMBOL_SPACING;
}

static bool read_made_up(unwind_view *view, unw_word_t address, unw_word_t *word) {
  made_up_frame *frame = (made_up_frame *)view;
  if (symbol_near(frame, address) >= SYMBOL_COUNT) return unwind_read_memory(view, address, word);
  size_t symbol = FIRST_WORD_SYMBOL;
  while (symbol < frame->symbols && frame->read_from[symbol] != address) symbol++;
  if (symbol == SYMBOL_COUNT) return false;
  if (symbol == frame->symbols) frame->read_from[frame->symbols++] = address;
  *word = value_of(frame, symbol);
  return true;
}

static bool as_place(const made_up_frame *frame, uintptr_t value, unwind_place *place) {
  size_t symbol = symbol_near(frame, value);
  intptr_t offset = (intptr_t)(value - value_of(frame, symbol));
  if (symbol >= FIRST_WORD_SYMBOL && symbol != frame->loaded) return false;
  place->base = symbol == SYMBOL_SP ? BASE_SP : symbol == SYMBOL_FP ? BASE_FP : BASE_LOADED;
  place->offset = (int32_t)offset;
  return place->offset == offset;
}

// The place that `word` was read from.
static bool as_stored(const made_up_frame *frame, uintptr_t word, unwind_place *place) {
  size_t symbol = symbol_near(frame, word);
  return symbol >= FIRST_WORD_SYMBOL && symbol < frame->symbols && word == value_of(frame, symbol) &&
         as_place(frame, frame->read_from[symbol], place);
}

static bool read_rule(made_up_frame *frame, unw_cursor_t *caller, unwind_rule *rule) {
  unw_word_t pc;
  unw_word_t sp;
  unw_word_t fp;
  if (libunwind.get_reg(caller, UNW_REG_IP, &pc) < 0 || libunwind.get_reg(caller, UNW_REG_SP, &sp) < 0 ||
      libunwind.get_reg(caller, UNW_REG_FP, &fp) < 0) {
    return false;
  }
  size_t base = symbol_near(frame, sp);
  if (base >= FIRST_WORD_SYMBOL) {
    if (!as_stored(frame, value_of(frame, base), &rule->loaded)) return false;
    frame->loaded = base;
  }
  return as_place(frame, sp, &rule->sp) && as_stored(frame, pc, &rule->pc) &&
         (fp == frame->view.first.fp || as_stored(frame, fp, &rule->fp));
}

// libunwind looks a first pc up as it is, and a return address may lie past the end of its function.
static uintptr_t inside_instruction(uintptr_t pc, bool exact) {
  return exact || linux_is_bare_signal_return(pc) ? pc : pc - 1;
}

unwind_rule os_unwind_rule(uintptr_t pc, bool exact) {
  if (pc == libunwind.fiber_return) return (unwind_rule){.kind = UNWIND_END};
  made_up_frame frame = {.origin = (pc ^ (uintptr_t)1 << (OS_CODE_ADDRESS_BITS - 1)) & -SYMBOL_SPACING,
                         .symbols = FIRST_WORD_SYMBOL};
  frame.view = (unwind_view){.first = {.pc = inside_instruction(pc, exact),
                                       .sp = value_of(&frame, SYMBOL_SP),
                                       .fp = value_of(&frame, SYMBOL_FP)},
                             .read = read_made_up};
  frame.view.covered = frame.view.signal = linux_is_bare_signal_return(pc);
  unw_cursor_t cursor;
  libunwind.init_remote(&cursor, libunwind.uncached, &frame.view);
  int result = libunwind_step(&cursor);
  if (!frame.view.covered) return (unwind_rule){.kind = UNWIND_UNKNOWN};
  if (result == 0) return (unwind_rule){.kind = UNWIND_END};
  unwind_rule rule = {.kind = UNWIND_STEP, .signal = frame.view.signal};
  if (result < 0 || !read_rule(&frame, &cursor, &rule)) rule.kind = UNWIND_UNUSUAL;
  return rule;
}

typedef struct {
  unwind_view view;
  const unwind_copy *copy;
} copied_frame;

static bool read_copied(unwind_view *view, unw_word_t address, unw_word_t *word) {
  const unwind_copy *copy = ((copied_frame *)view)->copy;
  uintptr_t offset = address - copy->start;
  if (offset < copy->size) {
    memcpy(word, copy->bytes + offset, sizeof *word);
    return true;
  }
  bool found = unwind_read_memory(view, address, word);
  view->real_span = 0;  // the copy may cover the rest of it
  return found;
}

// Where it cannot follow a table, libunwind for Arm guesses, and gives the same frame again.
static bool step_outwards(unw_cursor_t *cursor, const unwind_view *view, os_frame *at) {
  os_frame before = *at;
  return libunwind_step(cursor) > 0 && view->covered && libunwind.get_reg(cursor, UNW_REG_IP, &at->pc) == 0 &&
         libunwind.get_reg(cursor, UNW_REG_SP, &at->sp) == 0 && (at->pc != before.pc || at->sp != before.sp);
}

size_t os_unwind_stack(const os_frame *first, bool exact, const unwind_copy *copy, uintptr_t *pcs,
                       size_t room) {
  copied_frame frame = {{.first = *first, .read = copy ? read_copied : unwind_read_memory, .covered = true},
                        copy};
  frame.view.first.pc = inside_instruction(first->pc, exact);
  unw_cursor_t cursor;
  libunwind.init_remote(&cursor, libunwind.cached, &frame.view);
  size_t count = 0;
  os_frame at = *first;
  do {
    pcs[count++] = os_code_address(at.pc);
  } while (count < room && at.pc != libunwind.fiber_return && step_outwards(&cursor, &frame.view, &at));
  return count;
}

void os_unwind_forget(void) {
  libunwind.flush_cache(libunwind.cached, 0, 0);
}

uintptr_t os_fiber_return(void) {
  return libunwind.fiber_return;
}
