// What test programs use that glibc 2.17 did not have yet, so that they can be built against it.

#pragma once

#include <sys/syscall.h>

long syscall(long number, ...);

#define closefrom(first) ((void)syscall(436, first, ~0U, 0))
#define gettid() ((int)syscall(SYS_gettid))
#define mallinfo2 mallinfo
#define memfd_create(name, flags) ((int)syscall(319, name, flags))
#define reallocarray(block, count, size) realloc(block, (size_t)(count) * (size))
#define MAP_FIXED_NOREPLACE 0x100000
#define SECCOMP_RET_KILL_PROCESS 0x80000000U
