// The process, its ending and libmalloc's heap on macOS. Calls from this library reach the functions that it
// wraps, never the wrappers.

#include <crt_externs.h>
#include <dlfcn.h>
#include <malloc/malloc.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "os/darwin/darwin.h"
#include "os/darwin/thread_local.h"
#include "os/os.h"
#include "os/signals.h"

void os_start(void) {
  thread_locals_start();
}

char *const *os_environment(void) {
  return *_NSGetEnviron();
}

char *const *os_arguments(void) {
  return *_NSGetArgv();
}

int os_process_id(void) {
  return getpid();
}

int os_parent_id(void) {
  return getppid();
}

// --- Ending

// Written by the thread that calls exit.
static struct {
  int status, thread;
  uintptr_t live_stack;
} ending;
static os_exit_handler *last_handler;

void darwin_exit(int status, int unused, uintptr_t live_stack) {
  (void)unused;
  ending.status = status;
  ending.thread = os_thread_id();
  ending.live_stack = live_stack;
  exit(status);
}

// If exit is not wrapped, its status is unknown.
static void call_last_handler(void) {
  if (ending.thread) last_handler(NULL, ending.status);
}

// quick_exit, where there is one, ends in _exit, which is wrapped.
void os_at_exit(os_exit_handler *last, os_exit_handler *last_if_quick) {
  (void)last_if_quick;
  last_handler = last;
  atexit(call_last_handler);
}

os_thread_state os_saved_state(uintptr_t live_stack) {
  return (os_thread_state){
      .id = os_thread_id(), .handle = (uintptr_t)pthread_self(), .live_stack = live_stack};
}

os_thread_state os_state_before(const char *exit_function, uintptr_t live_stack) {
  (void)exit_function;
  return os_saved_state(ending.thread == os_thread_id() ? ending.live_stack : live_stack);
}

// The very function that exit calls. fflush would wait for a thread that is reading a stream.
void _cleanup(void);
void os_flush_streams(void) {
  _cleanup();
}

void os_exit(int status) {
  _exit(status);
}

// --- libmalloc

void *os_libc_alloc(size_t size, size_t alignment) {
  return malloc_zone_memalign(malloc_default_zone(), alignment, size);
}

void os_libc_free(void *block) {
  free(block);
}

size_t os_libc_usable_size(void *block) {
  return malloc_size(block);
}

// libmalloc also asks our zone, which must not be counted.
bool os_libc_owns(const void *block) {
  const malloc_zone_t *zone = malloc_zone_from_ptr(block);
  return zone && (!zone->zone_name || strcmp(zone->zone_name, DARWIN_ZONE_NAME) != 0);
}

bool os_libc_function_holds(const char *name, uintptr_t address) {
  Dl_info found;
  return dladdr((const void *)(address - 1), &found) && found.dli_sname && strcmp(found.dli_sname, name) == 0;
}
