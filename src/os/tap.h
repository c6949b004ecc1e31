// Finds functions behind this library's own names, and watches calls from one module into another. These
// use the loader, so they take its lock, allocate, and change what dlerror says.

#pragma once

#include "os/base.h"

// The dlsym that ours hides.
typedef void *os_dlsym(void *handle, const char *name);
os_dlsym *os_plain_dlsym(void);

// The definition that this library's hides, even if only a plug-in can see it, or NULL. It stays loaded.
void *os_find_hidden_function(const char *name);

// Whether the code at `caller` would find a definition if this library had none.
bool os_sees_hidden_function(const void *caller, const char *name);

// Has `before` run ahead of each call that a loaded module makes to `name` through the loader, whatever its
// arguments. Call again, with the same two, to reach modules that were loaded since.
void os_tap_calls(const char *name, void (*before)(void));
