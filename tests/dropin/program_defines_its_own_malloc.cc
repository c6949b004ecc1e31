// When the executable defines malloc, it outranks a preloaded library, and new, strdup and realpath must
// still take their blocks from it. Browsers and engines link in their own allocator; a library that serves
// those calls itself mixes two heaps.

#include <new>

#include "case.h"

alignas(4096) static char pool[64 << 20];
static size_t used;

static bool ours(const void *p) {
  return (uintptr_t)p - (uintptr_t)pool < sizeof pool;
}

extern "C" void *malloc(size_t size) noexcept {
  if (size > sizeof pool / 2) return nullptr;
  size_t span = 16 + (size + 15) / 16 * 16, at = __atomic_fetch_add(&used, span, __ATOMIC_RELAXED);
  if (at + span > sizeof pool) return nullptr;
  memcpy(pool + at, &size, sizeof size);
  return pool + at + 16;
}

extern "C" void free(void *p) noexcept {
  CHECK(!p || ours(p), "the program's free received a block from another heap");
}

extern "C" void *calloc(size_t count, size_t size) noexcept {
  return __builtin_mul_overflow(count, size, &size) ? nullptr : malloc(size);
}

extern "C" void *realloc(void *old, size_t size) noexcept {
  CHECK(!old || ours(old), "the program's realloc received a block from another heap");
  void *p = malloc(size);
  if (p && old) {
    size_t old_size;
    memcpy(&old_size, (char *)old - 16, sizeof old_size);
    memcpy(p, old, old_size < size ? old_size : size);
  }
  return p;
}

int main() {
  CHECK(ours(strdup("text")), "strdup bypassed the program's malloc");
  CHECK(ours(realpath("/", nullptr)), "realpath bypassed the program's malloc");
  CHECK(ours(reallocarray(nullptr, 4, 4)), "reallocarray bypassed the program's realloc");
  void *p = operator new(100);
  CHECK(ours(p), "operator new bypassed the program's malloc");
  operator delete(p, 100);
  return 0;
}
