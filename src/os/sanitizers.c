#include "os/sanitizers.h"

// Null unless the program was linked with the sanitizer.
#ifdef __APPLE__
// There a sanitizer wraps malloc as we do, so no program has both.
#define OPTIONAL(name, ...) \
  static void (*const name)(__VA_ARGS__) = NULL  // NOLINT(bugprone-macro-parentheses)
#else
#define OPTIONAL(name, ...) __attribute__((weak, visibility("default"))) void name(__VA_ARGS__)
#endif
OPTIONAL(__asan_poison_memory_region, const volatile void *start, size_t size);
OPTIONAL(__asan_unpoison_memory_region, const volatile void *start, size_t size);
OPTIONAL(__lsan_register_root_region, const void *start, size_t size);
OPTIONAL(__lsan_unregister_root_region, const void *start, size_t size);
OPTIONAL(__tsan_release, void *address);
OPTIONAL(__tsan_acquire, void *address);
OPTIONAL(AnnotateIgnoreWritesBegin, const char *file, int line);
OPTIONAL(AnnotateIgnoreWritesEnd, const char *file, int line);

// When the library itself is instrumented, ThreadSanitizer is to judge its atomics as they are.
#ifdef __SANITIZE_THREAD__
#define HAS_TSAN false
#else
#define HAS_TSAN (__tsan_release != NULL)
#endif

enum { IS_VALGRIND = 0x1001, MEMCHECK_NO_ACCESS = 0x4d430000, MEMCHECK_UNDEFINED, MEMCHECK_DEFINED };

// valgrind recognises a row of rotations that cancel out. A real processor leaves the answer at 0.
static uintptr_t ask_valgrind(uintptr_t request, const void *start, size_t size) {
  volatile uintptr_t words[6] = {request, (uintptr_t)start, size};
#if defined(__x86_64__)
  uintptr_t answer = 0;
  __asm__ volatile("rolq $3, %%rdi; rolq $13, %%rdi; rolq $61, %%rdi; rolq $51, %%rdi; xchgq %%rbx, %%rbx"
                   : "+d"(answer)
                   : "a"(words)
                   : "cc", "memory");
#elif defined(__i386__)
  uintptr_t answer = 0;
  __asm__ volatile("roll $3, %%edi; roll $13, %%edi; roll $29, %%edi; roll $19, %%edi; xchgl %%ebx, %%ebx"
                   : "+d"(answer)
                   : "a"(words)
                   : "cc", "memory");
#elif defined(__aarch64__)
  register uintptr_t answer __asm__("x3") = 0;
  register volatile uintptr_t *list __asm__("x4") = words;
  __asm__ volatile(
      "ror x12, x12, #3\nror x12, x12, #13\nror x12, x12, #51\nror x12, x12, #61\norr x10, x10, x10"
      : "+r"(answer)
      : "r"(list)
      : "cc", "memory");
#else
  uintptr_t answer = words[0] & 0;
#endif
  return answer;
}

bool os_sanitizer_is_present(void) {
  return __asan_poison_memory_region || HAS_TSAN || ask_valgrind(IS_VALGRIND, NULL, 0);
}

void os_sanitizer_hide(const void *start, size_t size) {
  if (__asan_poison_memory_region) __asan_poison_memory_region(start, size);
  ask_valgrind(MEMCHECK_NO_ACCESS, start, size);
}

void os_sanitizer_show(const void *start, size_t size, bool initialised) {
  if (__asan_unpoison_memory_region) __asan_unpoison_memory_region(start, size);
  ask_valgrind(initialised ? MEMCHECK_DEFINED : MEMCHECK_UNDEFINED, start, size);
}

void os_sanitizer_add_root(const void *start, size_t size) {
  if (__lsan_register_root_region) __lsan_register_root_region(start, size);
}

void os_sanitizer_remove_root(const void *start, size_t size) {
  if (__lsan_unregister_root_region) __lsan_unregister_root_region(start, size);
}

void os_sanitizer_release(void *address) {
  if (HAS_TSAN) __tsan_release(address);
}

void os_sanitizer_acquire(void *address) {
  if (HAS_TSAN) __tsan_acquire(address);
}

static char handover;

// Ignoring writes ignores reads too.
void os_sanitizer_look_away(void) {
  os_sanitizer_release(&handover);
  if (HAS_TSAN) AnnotateIgnoreWritesBegin(NULL, 0);
}

void os_sanitizer_look_back(void) {
  if (HAS_TSAN) AnnotateIgnoreWritesEnd(NULL, 0);
  os_sanitizer_acquire(&handover);
}
