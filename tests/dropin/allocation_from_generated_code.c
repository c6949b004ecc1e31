// Code generated into a heap block must run and be able to call malloc, with no unwind tables and anything at
// all in the frame-pointer register. Script engines and emulators do this; a stack walk that trusts the
// register reads unmapped memory.

#include <sys/mman.h>

#include "case.h"

int main(void) {
#ifdef __x86_64__
  // push rbp; mov rbp, rdx; call rsi; pop rbp; ret
  static const unsigned char stub[] = {0x55, 0x48, 0x89, 0xd5, 0xff, 0xd6, 0x5d, 0xc3};
  size_t page = (size_t)sysconf(_SC_PAGESIZE);
  void *code = aligned_alloc(page, page);
  CHECK(code, "aligned_alloc failed");
  memcpy(code, stub, sizeof stub);
  if (mprotect(code, page, PROT_READ | PROT_EXEC) != 0) {
    CHECK(errno == EACCES, "a heap page cannot be made executable: %s", strerror(errno));
    SKIP("executable heap pages are not allowed here");
  }
  void *(*call)(size_t, void *(*)(size_t), uintptr_t) = code;

  uintptr_t forbidden = (uintptr_t)mmap(NULL, page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  uintptr_t false_frame[2] = {forbidden, forbidden};
  uintptr_t junk[] = {(uintptr_t)false_frame,       forbidden, 0, 8, UINTPTR_MAX - 15,
                      (uintptr_t)&page + (64 << 20)};
  for (int i = 0; i < 600; i++) {
    void *p = call((size_t)16 << i % 17, malloc, junk[i % 6]);
    CHECK(p, "malloc failed when called from generated code");
    free(p);
  }
  mprotect(code, page, PROT_READ | PROT_WRITE);
  free(code);
  return 0;
#else
  SKIP("the generated code is for x86-64 only");
#endif
}
