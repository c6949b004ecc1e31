// Mapping, faulting and returning memory on Linux.

#include <errno.h>
#include <linux/futex.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "os/linux/syscall.h"
#include "os/loader.h"
#include "os/os.h"

size_t os_page_size(void) {
  return (size_t)getpagesize();
}

static void *address_or_null(long result) {
  return syscall_failed(result) ? NULL : (void *)result;
}

// With 32 bits, a heap that grows upwards reaches the room that the first stack may need, and then addresses
// that would wrap round when they are rounded up.
void *os_map(void *hint, size_t size) {
  enum { NARROW = sizeof hint == sizeof(uint32_t), STACK_ROOM_BYTES = 128 * MIB };
  if (NARROW && (uint64_t)(uintptr_t)hint + size + STACK_ROOM_BYTES > os_first_stack_end()) hint = NULL;
  void *base =
      address_or_null(SYSCALL(mmap, hint, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1));
  if (!NARROW || !base || (uintptr_t)base + size <= UINTPTR_MAX - 2 * os_huge_page_size()) return base;
  os_unmap(base, size);
  return NULL;
}

void *os_map_sparse(size_t size) {
  void *base = os_map(NULL, size);
  if (base) os_use_huge_pages(base, size, false);
  return base;
}

// Unmapping can need a new entry in the kernel's full table of mappings; the pages can go regardless.
void os_unmap(void *base, size_t size) {
  if (syscall_failed(SYSCALL(munmap, base, size))) os_discard(base, size);
}

void *os_remap(void *base, size_t size, size_t new_size, void *hint) {
  // The kernel takes no hint here, only an order that replaces what is in the way. A filter may forbid it.
  void *place = hint && !os_is_sandboxed() ? os_map(hint, new_size) : NULL;
  if (place && place == hint &&
      !syscall_failed(SYSCALL(mremap, base, size, new_size, MREMAP_MAYMOVE | MREMAP_FIXED, place)))
    return place;
  if (place) os_unmap(place, new_size);
  return address_or_null(SYSCALL(mremap, base, size, new_size, MREMAP_MAYMOVE));
}

// With larger pages a huge one has 32 or 512 MiB, and clearing it would be a hitch of its own.
void os_use_huge_pages(void *base, size_t size, bool wanted) {
  if (wanted && os_page_size() > 4 * KIB) return;
  SYSCALL(madvise, base, size, wanted ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
}

void os_populate(void *base, size_t size) {
  // Kernels before 5.14 lack the call.
  if (SYSCALL(madvise, base, size, MADV_POPULATE_WRITE) == -EINVAL) os_touch_pages(base, size);
}

bool os_discard(void *base, size_t size) {
  return !syscall_failed(SYSCALL(madvise, base, size, MADV_DONTNEED));
}

bool os_protect(void *base, size_t size, bool accessible) {
  return !syscall_failed(SYSCALL(mprotect, base, size, accessible ? PROT_READ | PROT_WRITE : PROT_NONE));
}

void os_pass_to_children(void *base, size_t size) {
  SYSCALL(madvise, base, size, MADV_DOFORK);
}

void os_offer(void *base, size_t size) {
  SYSCALL(madvise, base, size, MADV_FREE);
}

static bool has_limit(int resource) {
  uint64_t limits[2] = {0};
  SYSCALL(prlimit64, 0, resource, NULL, limits);
  return limits[0] != UINT64_MAX;
}

bool os_address_space_is_scarce(void) {
  return sizeof(void *) < sizeof(uint64_t) || has_limit(RLIMIT_AS) || has_limit(RLIMIT_DATA);
}

// Above the break, with a gap for programs that call sbrk. The address is as random as glibc's heap,
// and like it lies below 4 GiB in a fixed-address program, which may keep pointers in an int.
void *os_heap_address(void) {
  uintptr_t end = (uintptr_t)SYSCALL(brk, 0);
  uint64_t gap = (uint64_t)end >> 32             ? (uint64_t)64 << 30
                 : sizeof end > sizeof(uint32_t) ? 256 * MIB
                                                 : 64 * MIB;
  return (void *)round_up(end + (uintptr_t)gap, os_huge_page_size());
}

// A requeue of no waiters only compares, and unlike a load it survives a guard page. Every sandbox
// allows futex.
bool os_word_is_set(const uint32_t *word) {
  return SYSCALL(futex, word, FUTEX_CMP_REQUEUE_PRIVATE, 0, 0, word, 0) == -EAGAIN;
}

bool os_page_is_resident(const void *page) {
  unsigned char state = 0;
  if (!os_is_sandboxed()) SYSCALL(mincore, page, 1, &state);
  return state & 1;
}
