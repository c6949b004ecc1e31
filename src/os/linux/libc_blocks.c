// Recognises a block of glibc's allocator by the words around it.

#include "os/linux/syscall.h"
#include "os/os.h"
#include "os/probe.h"

// These two words precede every block. The low bits of the size are flags.
typedef struct {
  size_t size_before, size;
} chunk;
enum { PREVIOUS_IN_USE = 1, MAPPED = 2, IN_THREAD_ARENA = 4, FLAGS = 7, CHUNK_ALIGNMENT = 16 };

// A thread's arena lies in regions that are aligned to their greatest size, and start with this.
typedef struct {
  uintptr_t arena, previous;
  size_t size, writable_size;
} arena_region;
#define REGION_BYTES (sizeof(void *) > sizeof(uint32_t) ? 64 * MIB : MIB)

static bool is_in_its_arena(uintptr_t end, bool in_thread_arena) {
  if (!in_thread_arena) return end < (uintptr_t)SYSCALL(brk, 0);
  const arena_region *region = (const arena_region *)round_down(end, REGION_BYTES);
  return os_readable((uintptr_t)region) && region->arena && end - (uintptr_t)region < region->size &&
         region->size <= region->writable_size && region->writable_size <= REGION_BYTES;
}

bool os_libc_owns(const void *block) {
  const chunk *head = (const chunk *)block - 1;
  os_forget_readable();
  if ((uintptr_t)block % CHUNK_ALIGNMENT || !os_readable((uintptr_t)head)) return false;
  size_t size = head->size & ~(size_t)FLAGS;
  uintptr_t end = (uintptr_t)head + size;
  if (end <= (uintptr_t)head) return false;
  if (head->size & MAPPED) {
    return (((uintptr_t)head - head->size_before) | end) % os_page_size() == 0 && os_readable(end - 1);
  }
  return size % CHUNK_ALIGNMENT == 0 && is_in_its_arena(end, head->size & IN_THREAD_ARENA) &&
         os_readable(end) && ((const chunk *)end)->size & PREVIOUS_IN_USE;
}
