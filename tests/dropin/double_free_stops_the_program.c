// Freeing a block twice in a row must abort with a message, at every size, and a crash reporter must still be
// able to allocate. Carrying on would hand one block to two owners.
//
// flags: -Wno-use-after-free

#include <sys/mman.h>

#include "case.h"

enum { GLIBC_MMAP_THRESHOLD = 128 << 10 };

static void report_crash(int signal_number) {
  free(filled_block(5000, signal_number));
}

static void expect_abort(size_t size, size_t alignment, int blocks_freed_before) {
  int errors = memfd_create("errors", 0);
  pid_t child = fork();
  if (child == 0) {
    dup2(errors, 2);
    signal(SIGABRT, report_crash);
    void *earlier[300], *block = aligned_alloc(alignment, size);
    for (int i = 0; i < blocks_freed_before; i++) earlier[i] = malloc(size);
    for (int i = 0; i < blocks_freed_before; i++) free(earlier[i]);
    free(block);
    free(block);
    _exit(0);
  }
  int status = wait_for(child, "a child that freed a block twice");
  char text[256];
  bool explained = *read_text(errors, text, sizeof text) != '\0';
  close(errors);
  CHECK(WIFSIGNALED(status), "a double free of %zu bytes, after %d other frees, went unnoticed", size,
        blocks_freed_before);
  // glibc itself faults on the header of a block that it has unmapped.
  const char *preload = getenv("LD_PRELOAD");
  if (size >= GLIBC_MMAP_THRESHOLD && !(preload && *preload)) return;
  CHECK(WTERMSIG(status) == SIGABRT && explained, "a double free of %zu bytes gave signal %d and '%s'", size,
        WTERMSIG(status), text);
}

int main(void) {
  for (size_t size = 0; size <= 256 << 20; size += size / 2 + 8) {
    expect_abort(size, 16, 0);
    expect_abort(size, 256, 0);
  }
  // One of these meets the moment at which a cache of freed blocks overflows.
  for (int earlier = 1; earlier < 300; earlier++) expect_abort(96, 16, earlier);
  return 0;
}
