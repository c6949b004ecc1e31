// Thread-local variables that never call malloc. dyld's own do, on each thread's first touch, and free them
// while the thread can still allocate. So the library is compiled with -femulated-tls, which sends every
// access here. Nothing in this is particular to macOS, so it is tested on Linux.

#pragma once

#include "os/base.h"

// The compiler emits one of these for each variable.
typedef struct {
  size_t size, alignment;
  _Atomic size_t number;  // ours, and 0 at first
  const void *initial;    // NULL for zeros
} emulated_variable;

// Call before the first access.
void thread_locals_start(void);

void *__emutls_get_address(emulated_variable *variable);
