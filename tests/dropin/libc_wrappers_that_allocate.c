// The allocator must survive wrappers of mmap, open and their like that allocate. Overlays and sandboxes
// interpose those names and call dlsym or malloc inside them; glibc's malloc makes its system calls directly
// and never enters such a wrapper.
//
// flags: -rdynamic

#include <sys/mman.h>
#include <sys/syscall.h>

#include "case.h"

static void bookkeeping(const char *wrapper) {
  static _Thread_local int depth;
  CHECK(++depth < 20, "the allocator and the %s wrapper call each other without end", wrapper);
  void *record = calloc(1, 200000);
  CHECK(record, "calloc failed inside the %s wrapper", wrapper);
  free(record);
  depth--;
}

void *mmap(void *address, size_t size, int protection, int flags, int fd, off_t offset) {
  bookkeeping("mmap");
  return (void *)syscall(SYS_mmap, address, size, protection, flags, fd, offset);
}

int munmap(void *address, size_t size) {
  bookkeeping("munmap");
  return syscall(SYS_munmap, address, size);
}

int madvise(void *address, size_t size, int advice) {
  bookkeeping("madvise");
  return syscall(SYS_madvise, address, size, advice);
}

int open(const char *path, int flags, ...) {
  bookkeeping("open");
  return syscall(SYS_openat, AT_FDCWD, path, flags, 0600);
}

ssize_t readlink(const char *path, char *buffer, size_t size) {
  bookkeeping("readlink");
  return syscall(SYS_readlinkat, AT_FDCWD, path, buffer, size);
}

int main(void) {
  CHECK(open("/dev/null", O_RDONLY) >= 0, "the open wrapper failed");
  churn();
  free(malloc(128 << 20));
  return 0;
}
