// System calls made without libc, whose functions the program may have wrapped in code that allocates.

#pragma once

#include <sys/syscall.h>

#include "os/base.h"

// 32-bit x86 keeps the plain names for calls with narrower types than ours.
#ifdef __i386__
#undef SYS_fstat
#undef SYS_geteuid
#undef SYS_mmap
#undef SYS_sendfile
#define SYS_fstat SYS_fstat64
#define SYS_geteuid SYS_geteuid32
#define SYS_mmap SYS_mmap2  // counts its offset in pages
#define SYS_sendfile SYS_sendfile64
#endif

// Gives the result, or minus the error number.
long linux_syscall(long number, long a, long b, long c, long d, long e, long f);

// SYSCALL(mmap, ...) takes up to six arguments of any integer or pointer type.
#define SYSCALL(...) SYSCALL_PADDED(__VA_ARGS__, 0, 0, 0, 0, 0, 0, 0)
#define SYSCALL_PADDED(name, a, b, c, d, e, f, ...) \
  linux_syscall(SYS_##name, (long)(a), (long)(b), (long)(c), (long)(d), (long)(e), (long)(f))

static inline bool syscall_failed(long result) {
  enum { LAST_ERROR = 4095 };
  return result < 0 && result >= -LAST_ERROR;
}
