// What only snapshots, check and frames need. They exist on Linux alone: the command and preload/start.c say
// so and turn them off, so that nothing reaches a trap.

#include "os/files.h"
#include "os/machine.h"
#include "os/os.h"
#include "os/pause.h"
#include "os/usage.h"

#pragma clang diagnostic ignored "-Wunused-parameter"
// NOLINTBEGIN(misc-unused-parameters)

// No snapshot is ever asked for, and the process bears no mark that invites one.
void os_listen(os_request_handler *handler) {}

void *os_show_name(const char *name) {
  return NULL;
}

os_file os_claim_private(const char *path) {
  __builtin_trap();
}

int os_call_apart(void (*work)(void *), void *argument, void *top) {
  __builtin_trap();
}

bool os_fault_was_write(const void *context) {
  __builtin_trap();
}

bool os_is_sandboxed(void) {
  return false;
}

os_usage os_usage_of(os_scope scope) {
  __builtin_trap();
}

void os_watch_resident_bytes(void) {}

uint64_t os_resident_bytes(void) {
  __builtin_trap();
}

void os_open_log(const char *path) {
  __builtin_trap();
}

void os_log_to(const char *path, const char *text, size_t length) {
  __builtin_trap();
}

// NOLINTEND(misc-unused-parameters)
