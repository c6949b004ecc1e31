// What the process has used of the machine, and a log that cannot harm it. Nothing here changes errno.

#pragma once

#include "os/base.h"

typedef struct {
  uint64_t faults, cpu_ns;
} os_usage;

typedef enum { OS_THIS_THREAD, OS_WHOLE_PROCESS } os_scope;
os_usage os_usage_of(os_scope scope);

// Call while the process has one thread: at its start, and again after a fork. Keeps a high descriptor.
void os_watch_resident_bytes(void);

// 0 if the system does not say, or the program has closed that descriptor.
uint64_t os_resident_bytes(void);

// Call at start. Keeps a high descriptor, and opens another only if the program closes that one.
void os_open_log(const char *path);

// Appends to that file, or with NULL to standard error. A reader that has gone raises no signal.
void os_log_to(const char *path, const char *text, size_t length);
