// Changes where a loaded module's calls of an imported function go.

#pragma once

#include <link.h>

// Points its slots for `name` at `to`, if they hold `from` or are not bound yet.
void linux_redirect_import(const struct dl_phdr_info *module, const char *name, const void *from,
                           const void *to);
