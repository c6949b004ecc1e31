// Calls malloc only through another library, as a C++ game does. Prints 1 if that malloc is not glibc's.

#define _GNU_SOURCE 1
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

int main(void) {
  Dl_info owner;
  printf("%d\n", dladdr(dlsym(RTLD_DEFAULT, "malloc"), &owner) && !strstr(owner.dli_fname, "libc.so"));
  return 0;
}
