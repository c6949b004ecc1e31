// The allocation functions of the stack walker's tests. Every stack is also verified against libunwind.

#include "stacks/observer.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#include "heap/heap.h"

void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);

_Thread_local volatile stack_id last_stack;
_Thread_local heap_thread this_thread;  // there is no heap here for the locks to keep handlers out of

static void observe(os_frame caller) {
  static bool started;
  if (!started && !stacks_start(DEPTH, true)) abort();
  started = true;
  last_stack = stacks_current(&caller);
}

NAMED void *malloc(size_t size) {
  observe(OS_CALLER());
  return __libc_malloc(size);
}

NAMED void *calloc(size_t count, size_t size) {
  observe(OS_CALLER());
  return __libc_calloc(count, size);
}

NAMED stack_id here(void) {
  free(malloc(1));
  return last_stack;
}

const char *describe(stack_id id) {
  static char text[DEPTH * 128];
  stack_frame frames[DEPTH];
  bool cut;
  size_t count = stacks_read(id, frames, DEPTH, &cut);
  char *end = text;
  for (size_t i = 0; i < count; i++) {
    uintptr_t bias = frames[i].module == STACK_NO_MODULE ? 0 : stacks_module(frames[i].module)->bias;
    Dl_info symbol = {0};
    dladdr((void *)(bias + frames[i].offset - !frames[i].exact), &symbol);
    end = stpcpy(end, frames[i].exact ? "!" : "");
    end = stpcpy(stpcpy(end, symbol.dli_sname ? symbol.dli_sname : "?"), " ");
  }
  stpcpy(end, cut ? "..." : "");
  return text;
}
