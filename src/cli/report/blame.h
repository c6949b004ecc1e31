// Tells the game's own code from the system's, and from the allocators and containers between them.

#pragma once

#include "cli/report/symbols.h"

typedef enum {
  OWNER_GAME,     // the program, its own libraries and generated code
  OWNER_RUNTIME,  // the C and C++ libraries and the loader, which allocate for others
  OWNER_SYSTEM,
  OWNER_DRIVER,
} owner;

// Gives the owner of each module, by index. The caller frees it.
owner *blame_modules(const capture *from);

// Gives the module that answers for a stack in which the game has no part, or 0.
guint blame_system_module(const capture *from, const owner *owners, uint64_t stack);

// Whether this is an allocator or the inside of a container.
bool blame_is_plumbing(const source_frame *frame);

// One function of a stack, with inlined calls counted.
typedef struct {
  capture_frame frame;
  source_frame source;
  bool inlined;
} call;

// Gives the stack as an array of `call`, innermost first. Unless `thorough`, a frame outside the game's code
// is one call with no name.
GArray *blame_calls(const capture *from, symbols *names, const owner *owners, uint64_t stack, bool thorough);

// Gives the call's function or, if that has no name, its address. The caller frees it.
char *blame_name(const capture *from, const call *each);

// Gives the index of the call that a report leads with: the first that is the game's own and no plumbing.
guint blame_lead(const GArray *calls, const owner *owners);
