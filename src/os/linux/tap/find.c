// Looks functions up as if this library were not loaded.

#include <dlfcn.h>
#include <link.h>
#include <stdio.h>

#include "os/loader.h"
#include "os/os.h"
#include "os/tap.h"

os_dlsym *os_plain_dlsym(void) {
  static _Atomic(void *) next;
  return (os_dlsym *)os_next_symbol(&next, "dlsym");
}

static bool is_ours(const void *address) {
  Dl_info found;
  Dl_info own;
  return dladdr(address, &found) && dladdr((void *)is_ours, &own) && found.dli_fbase == own.dli_fbase;
}

// Searches a loaded module and those that it needs.
static void *find_from(const char *path, const char *name) {
  void *module = *path ? dlopen(path, RTLD_LAZY | RTLD_NOLOAD) : NULL;
  if (!module) return NULL;
  void *function = os_plain_dlsym()(module, name);
  dlclose(module);
  return is_ours(function) ? NULL : function;
}

typedef struct {
  size_t left;
  char path[OS_PATH_BYTES];
} module_wish;

// The path is copied out, since dlopen must not be called under the lock that is held here.
static int copy_path(struct dl_phdr_info *module, size_t size, void *context) {
  (void)size;
  module_wish *wish = context;
  return wish->left-- == 0 && snprintf(wish->path, sizeof wish->path, "%s", module->dlpi_name) >= 0;
}

void *os_find_hidden_function(const char *name) {
  void *function = os_plain_dlsym()(RTLD_NEXT, name);
  module_wish wish;
  for (size_t index = 0; !function; index++) {
    wish.left = index;
    if (!dl_iterate_phdr(copy_path, &wish)) return NULL;
    function = find_from(wish.path, name);
  }
  Dl_info owner;
  if (dladdr(function, &owner)) (void)dlopen(owner.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
  return function;
}

bool os_sees_hidden_function(const void *caller, const char *name) {
  Dl_info from;
  return os_plain_dlsym()(RTLD_NEXT, name) || (dladdr(caller, &from) && find_from(from.dli_fname, name));
}
