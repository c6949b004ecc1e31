// Tells the library's code from the program's.

#include "os/loader.h"

// The linker gives these only in a program that has libpoolhall.a.
#ifdef __ELF__
extern const char __start_poolhall_text[] __attribute__((weak, visibility("hidden")));
extern const char __stop_poolhall_text[] __attribute__((weak, visibility("hidden")));
#else
static const char *const __start_poolhall_text = NULL, *const __stop_poolhall_text = NULL;
#endif

bool os_is_own_code(uintptr_t address) {
  if (__start_poolhall_text)
    return address >= (uintptr_t)__start_poolhall_text && address < (uintptr_t)__stop_poolhall_text;
  os_module library;
  return os_module_at((uintptr_t)os_is_own_code, &library) && address >= library.start &&
         address < library.end;
}
