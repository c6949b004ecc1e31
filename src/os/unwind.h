// The system's unwinder, asked in two ways: for the rule that finds one frame's caller, and for a whole
// stack. One thread at a time may be in here, with signals blocked, on a stack of 64 KiB or more.
// errno is not kept.

#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "os/machine.h"

typedef enum { BASE_NONE, BASE_SP, BASE_FP, BASE_LOADED, BASE_COUNT } unwind_base;

// An address, as a register or the rule's loaded word plus a constant.
typedef struct {
  int32_t offset;
  uint8_t base;  // an unwind_base
} unwind_place;

typedef enum {
  UNWIND_STEP,     // the places below find the caller
  UNWIND_END,      // the outermost frame
  UNWIND_UNKNOWN,  // no table covers this code
  UNWIND_UNUSUAL,  // a table does, but only os_unwind_stack can follow it
} unwind_kind;

typedef struct {
  unwind_place loaded;  // a word to read first, in a signal's frame or a realigned one; else BASE_NONE
  unwind_place sp;      // the caller's stack pointer itself
  unwind_place pc;      // where the return address is stored
  unwind_place fp;      // where the caller's frame register is stored; BASE_NONE if it is unchanged
  uint8_t kind;         // an unwind_kind
  bool signal;          // the caller made no call: it was interrupted
} unwind_rule;

// A stack that was copied, to be walked after its owner has moved on.
typedef struct {
  uintptr_t start;
  size_t size;
  const char *bytes;
} unwind_copy;

// Loads the unwinder, privately; this allocates. Gives NULL, or why it failed.
const char *os_unwind_load(void);

// `exact` says that the pc is an interrupted instruction, not a return address.
unwind_rule os_unwind_rule(uintptr_t pc, bool exact);

// Writes the pc of at most `room` frames, innermost first, and gives their number. `copy` may be NULL.
size_t os_unwind_stack(const os_frame *first, bool exact, const unwind_copy *copy, uintptr_t *pcs,
                       size_t room);

// Call when a module has been unloaded.
void os_unwind_forget(void);

// The return address at the top of a fiber's stack from makecontext, or 0 if it is not known.
uintptr_t os_fiber_return(void);
