// Before the program loads code that could bind to glibc's allocator past the preload, points glibc's
// names at ours. The loader finds the caller's search path by the return address, so each wrapper ends
// in a tail call.

#include <dlfcn.h>

#include "os/os.h"

// A flag and a bounded wait, because a fork could strand a lock.
static void rebind_once(void) {
  enum { NOT_BEGUN, BEGUN, DONE, POLL_MS = 1, MOST_POLLS = 1000 };
  static _Atomic uint32_t progress;
  uint32_t found = NOT_BEGUN;
  if (atomic_compare_exchange_strong_explicit(&progress, &found, BEGUN, memory_order_acquire,
                                              memory_order_acquire)) {
    os_libc_rebind(
        "malloc\0free\0cfree\0calloc\0realloc\0posix_memalign\0aligned_alloc\0memalign\0valloc\0pvalloc\0"
        "malloc_usable_size\0free_sized\0free_aligned_sized\0mallinfo\0mallinfo2\0malloc_trim\0malloc_stats\0"
        "malloc_info\0__libc_malloc\0__libc_free\0__libc_calloc\0__libc_realloc\0__libc_memalign\0"
        "__libc_valloc\0__libc_pvalloc\0");
    // Pairs with the acquires of `progress` in other threads.
    atomic_store_explicit(&progress, DONE, memory_order_release);
  }
  for (int poll = 0; poll < MOST_POLLS && atomic_load_explicit(&progress, memory_order_acquire) != DONE;
       poll++) {
    os_wait(&progress, BEGUN, POLL_MS);
  }
}

NOINLINE static void *prepare(_Atomic(void *) *next, const char *name) {
  rebind_once();
  return os_next_symbol(next, name);
}

EXPORT void *dlopen(const char *file, int mode) {
  static _Atomic(void *) next;
  return ((__typeof__(dlopen) *)prepare(&next, "dlopen"))(file, mode);
}

EXPORT void *dlmopen(Lmid_t space, const char *file, int mode) {
  static _Atomic(void *) next;
  return ((__typeof__(dlmopen) *)prepare(&next, "dlmopen"))(space, file, mode);
}

// A look-up by version passes over this library, which has none.
EXPORT void *dlvsym(void *restrict handle, const char *restrict name, const char *restrict version) {
  static _Atomic(void *) next;
  return ((__typeof__(dlvsym) *)prepare(&next, "dlvsym"))(handle, name, version);
}
