// A malloc that only passes each call on to glibc's.

#include <stdlib.h>

void *__libc_malloc(size_t size);

void *malloc(size_t size) {
  return __libc_malloc(size);
}
