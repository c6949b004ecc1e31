// Stands in for a game: prints the name of the file that its malloc is in, and fills [MIB] of memory.

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int main(int count, char **arguments) {
  Dl_info owner;
  puts(dladdr((void *)malloc, &owner) ? basename(owner.dli_fname) : "static");
  size_t bytes = count > 1 ? strtoul(arguments[1], NULL, 10) << 20 : 1;
  volatile char *block = malloc(bytes);
  for (size_t at = 0; at < bytes; at += 4096) block[at] = 1;
  free((void *)block);
  return 0;
}
