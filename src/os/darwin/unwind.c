// Puts the two questions of os/unwind.h to the system's libunwind. It can only step through real memory, so a
// rule comes from the function's compact encoding: nearly all have a frame record, and the rest are unusual.

#include "os/unwind.h"

#include <libunwind.h>

#include "os/darwin/darwin.h"
#include "os/loader.h"
#include "os/probe.h"

enum { WORD = sizeof(uintptr_t) };

const char *os_unwind_load(void) {
  return NULL;
}

// libunwind hears of an unload from dyld.
void os_unwind_forget(void) {}

// Gives false if no table covers the code. A return address may lie past the end of its function. The
// registers go in as a context, since unw_set_reg is meant for moving within one function.
static bool look_up(unw_cursor_t *cursor, os_frame at, bool exact, unw_proc_info_t *function) {
  unw_context_t context = {0};
  at.pc -= !exact;
  darwin_fill_context(&context, &at);
  unw_init_local(cursor, &context);
  return unw_get_proc_info(cursor, function) == UNW_ESUCCESS;
}

static bool is_in(os_module module, uintptr_t pc) {
  return pc - module.start < module.end - module.start;
}

unwind_rule os_unwind_rule(uintptr_t pc, bool exact) {
  const unwind_rule by_frame_record = {
      .kind = UNWIND_STEP, .sp = {2 * WORD, BASE_FP}, .pc = {WORD, BASE_FP}, .fp = {0, BASE_FP}};
  // An interrupted function may not have made its record yet.
  if (exact) return (unwind_rule){.kind = UNWIND_UNUSUAL};
  // For a plug-in libunwind would take dyld's lock, whose holder may be waiting for ours. Apple's compilers
  // keep frame records unless told not to.
  if (!darwin_module_is_permanent(pc - 1) || is_in(os_loader_module(), pc)) return by_frame_record;
  unw_cursor_t cursor;
  unw_proc_info_t function;
  if (!look_up(&cursor, (os_frame){.pc = pc}, exact, &function))
    return is_in(os_libc_module(), pc) ? (unwind_rule){.kind = UNWIND_END} : by_frame_record;
  return darwin_has_frame_record(function.format) ? by_frame_record : (unwind_rule){.kind = UNWIND_UNUSUAL};
}

static bool step_by_frame_record(os_frame *at) {
  const uintptr_t *record = (const uintptr_t *)at->fp;
  if (at->fp % WORD || at->fp + 2 * WORD <= at->sp || !os_readable(at->fp) || !os_readable(at->fp + WORD))
    return false;
  *at = (os_frame){.pc = record[1], .sp = at->fp + 2 * WORD, .fp = record[0]};
  return true;
}

// libunwind reads the stack without asking whether it is there.
static bool step_by_table(os_frame *at, bool exact) {
  unw_cursor_t cursor;
  unw_proc_info_t function;
  if (!look_up(&cursor, *at, exact, &function)) return step_by_frame_record(at);
  if (!os_readable(darwin_has_frame_record(function.format) ? at->fp : at->sp)) return false;
  unw_word_t pc = 0;
  unw_word_t sp = 0;
  unw_word_t fp = 0;
  // It also gives 0 when it has stepped into code that has no table.
  if (unw_step(&cursor) < 0) return false;
  unw_get_reg(&cursor, UNW_REG_IP, &pc);
  unw_get_reg(&cursor, UNW_REG_SP, &sp);
  unw_get_reg(&cursor, darwin_frame_register, &fp);
  bool moved = sp != at->sp || pc != at->pc - !exact;
  *at = (os_frame){.pc = pc, .sp = sp, .fp = fp};
  return moved;
}

// No stack is copied, since none is taken before this unwinder is ready.
size_t os_unwind_stack(const os_frame *first, bool exact, const unwind_copy *copy, uintptr_t *pcs,
                       size_t room) {
  (void)copy;
  os_frame at = *first;
  size_t count = 0;
  for (os_module module; count < room; exact = false) {
    pcs[count++] = at.pc = os_code_address(at.pc);
    if (!os_module_at(at.pc - !exact, &module) || os_unwind_rule(at.pc, exact).kind == UNWIND_END) break;
    if (!(darwin_module_is_permanent(at.pc - !exact) ? step_by_table(&at, exact) : step_by_frame_record(&at)))
      break;
  }
  return count;
}

uintptr_t os_fiber_return(void) {
  return 0;
}
