// What differs between systems and must be known when compiling.

#pragma once

#include "os/base.h"

// OS_WRAP(name, function) puts a static function in the place of libc's, which OS_NEXT(name) still reaches.
// OS_CONSTANT_DATA(name, lines) is the assembly that defines a constant.

#ifdef __APPLE__

#define OS_LIBRARY_NAME "libpoolhall.dylib"
#define OS_PRELOAD_VARIABLE "DYLD_INSERT_LIBRARIES"
#define OS_PRELOAD_SEPARATORS ":"
#define OS_MALLOC_LIBRARY "libsystem_malloc."
#define OS_PROGRAM_NAME getprogname()
#define OS_RAISED_BY_THREAD SI_USER
#define OS_HAS_EVERY_TOOL false

// The Objective-C runtime keeps flags above a pointer's address.
#define OS_POINTER_MASK (((uintptr_t)1 << 47) - 1)

#define OS_CONSTANT_DATA(name, lines) ".const\n.globl _" #name "\n_" #name ":\n" lines ".text"

// dyld applies these pairs to every image but the one that holds them.
#define OS_WRAP(name, function)                                                                   \
  __attribute__((used, section("__DATA,__interpose"))) static const void *const name##_pair[] = { \
      (const void *)(function), (const void *)(name)}
#define OS_NEXT(name) (name)

#else

#define OS_LIBRARY_NAME "libpoolhall.so"
#define OS_PRELOAD_VARIABLE "LD_PRELOAD"
#define OS_PRELOAD_SEPARATORS " :"
#define OS_MALLOC_LIBRARY "libc.so"
#define OS_PROGRAM_NAME program_invocation_short_name
#define OS_RAISED_BY_THREAD SI_TKILL
#define OS_HAS_EVERY_TOOL true
#define OS_POINTER_MASK UINTPTR_MAX

#define OS_CONSTANT_DATA(name, lines) \
  ".pushsection .rodata\n.global " #name "\n" #name ":\n" lines ".popsection"

// The assembler does it, because libc may declare the name with attributes that the function must not have.
#define OS_WRAP(name, function) __asm__(".globl " #name "\n.set " #name ", " #function)
#define OS_NEXT(name)                                                 \
  ({                                                                  \
    static AT_HAND _Atomic(void *) next_##name;                       \
    static AT_HAND char name_of_##name[] = #name;                     \
    (__typeof__(name) *)os_next_symbol(&next_##name, name_of_##name); \
  })

#endif

#define OS_WRAPPER __attribute__((used)) static
