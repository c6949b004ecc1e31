// Tells AddressSanitizer, ThreadSanitizer and valgrind about memory that they did not hand out.
// Each call does nothing in a program that runs without them.

#pragma once

#include "os/base.h"

// For a function that reads what other threads are changing, and puts up with a stale answer.
#define RACY __attribute__((no_sanitize("thread")))

bool os_sanitizer_is_present(void);

// Makes any access an error.
void os_sanitizer_hide(const void *start, size_t size);

// Allows access again. Unless `initialised`, what it holds must not be relied on.
void os_sanitizer_show(const void *start, size_t size, bool initialised);

// Has a range searched for pointers by the leak check, or no longer.
void os_sanitizer_add_root(const void *start, size_t size);
void os_sanitizer_remove_root(const void *start, size_t size);

// What a thread did before a release happened before a later acquire of the same address.
void os_sanitizer_release(void *address);
void os_sanitizer_acquire(void *address);

// Between these, ThreadSanitizer ignores the thread. It sees the library's calls of memcpy and memset, but
// not the locks around them. Memory that was given up before one thread's first is safe after another's
// second.
void os_sanitizer_look_away(void);
void os_sanitizer_look_back(void);
