// Prints the real path of the library that serves malloc or, given a name, where dlopen finds that.

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>

int main(int count, char **arguments) {
  if (count > 1) {
    const struct link_map *library = dlopen(arguments[1], RTLD_NOW);
    puts(library ? library->l_name : dlerror());
    return !library;
  }
  char path[PATH_MAX];
  Dl_info owner;
  return !dladdr(dlsym(RTLD_DEFAULT, "malloc"), &owner) || !realpath(owner.dli_fname, path) || puts(path) < 0;
}
