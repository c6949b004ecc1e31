// _dl_find_object for a glibc that lacks it.

#pragma once

#include <dlfcn.h>

int find_object_in_list(void *address, struct dl_find_object *result);
