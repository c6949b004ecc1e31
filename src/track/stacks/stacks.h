// Exact call stacks as small numbers. One chain of calls has one id, whichever thread or fiber made it.
// Nothing here changes errno or keeps a descriptor, and all memory comes from os_map.

#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "os/machine.h"

// Ids are dense, count up from 0 and stay valid until the process ends. The few stacks taken before the
// unwinder can be loaded get an id each, even if they are equal.
typedef uint32_t stack_id;

enum {
  STACK_UNKNOWN = 0,  // no frames, and cut: the tables are full, or a signal interrupted their update
  STACK_OURS = 1,     // the call came from loading or running the unwinder: the block is not the game's
  STACK_ID_BITS = 24,
  STACK_DEPTH_LIMIT = 1024,
};

// Call once, before anything else here. It neither allocates nor loads, so the first malloc may call it.
// `max_depth` is from 1 to STACK_DEPTH_LIMIT. With `verify`, every stack is compared with a plain unwind.
// False, with a message, if there is no memory or glibc is too old.
bool stacks_start(unsigned max_depth, bool verify);

// Call from the library's constructor, even one that runs before libc's. Loads libunwind, unless an earlier
// stacks_current found a safe moment to, and completes the stacks taken until then. If it is missing, says so
// and gives false; each stack is then its first frame alone, and cut.
bool stacks_load_unwinder(void);

// The stack of `caller`, which OS_CALLER() gave in a function that has not returned yet.
// Hold no lock of the heap or the tracker: until the unwinder is loaded this may reenter malloc, where it
// gives STACK_OURS. Needs under 1 KiB of stack, and takes no lock for a stack it has seen.
stack_id stacks_current(const os_frame *caller);

// The stack that a signal interrupted, from its handler's third argument. Takes microseconds and a lock, so
// call it before pausing other threads.
stack_id stacks_interrupted(const void *context);

// Call after dlclose. Without it, an unloaded module is still noticed at the loader's next allocation, which
// comes before any other module can take its place.
void stacks_after_dlclose(void);

// Everything below takes no lock, and is safe in a signal handler and while other threads are paused.

#define STACK_NO_MODULE UINT32_MAX

typedef struct {
  uintptr_t offset;  // the address less the module's bias, or the bare address outside any module
  uint32_t module;   // STACK_NO_MODULE for generated code
  bool exact;        // the instruction that a signal interrupted, rather than a return address
} stack_frame;

typedef struct {
  const char *path;  // absolute, where the module has a file
  const uint8_t *build_id;
  size_t build_id_size;  // 0 if it has none
  uintptr_t bias;        // address in memory less address in the file's own tables
} stack_module;

// Every id given so far is below this.
uint32_t stacks_count(void);

// Writes at most `room` frames, innermost first, and gives their number. `cut` says that the stack went on.
size_t stacks_read(stack_id id, stack_frame *frames, size_t room, bool *cut);

// The program, which is module 0, and every module that a frame is in. An unloaded one keeps its entry.
uint32_t stacks_module_count(void);
const stack_module *stacks_module(uint32_t index);

// Visits the memory that is ours. It holds copies of the game's registers, so a leak scan must skip it.
void stacks_each_own_range(void (*visit)(uintptr_t start, size_t size, void *context), void *context);

typedef struct {
  uint64_t compared;
  uint64_t different;
} stack_verdict;

// What `verify` has found so far.
stack_verdict stacks_verdict(void);
