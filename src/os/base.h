// The few words that every file of the library shares.

#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define likely(condition) __builtin_expect(!!(condition), 1)
#define unlikely(condition) __builtin_expect(!!(condition), 0)
#define ALWAYS_INLINE static inline __attribute__((always_inline))
#define COLD __attribute__((cold, noinline))

// On 32-bit x86 a tail call cannot pass more on the stack than its caller was passed. `used` keeps a static
// function's arguments there.
#ifdef __i386__
#define NOINLINE __attribute__((noinline, used))
#define ARGUMENTS_IN_REGISTERS __attribute__((regparm(3), visibility("hidden")))
#else
#define NOINLINE __attribute__((noinline))
#define ARGUMENTS_IN_REGISTERS
#endif

// Hides a value's origin from the optimiser, where sharing work would cost a fast path an instruction.
#define OPAQUE(variable) __asm__("" : "+r"(variable))

// Tells the compiler that data is in this library, so that it is reached without the GOT.
#define INTERNAL extern __attribute__((visibility("hidden")))
#define EXPORT __attribute__((visibility("default")))

#ifdef __APPLE__
#define AT_HAND
#define BIG_TABLE
#else
// For a variable that every process touches: on the page that the loader has written, it costs no fault.
#define AT_HAND __attribute__((section(".data")))
// Puts a big zeroed table after all other data, so that a small process touches few pages of that.
#define BIG_TABLE __attribute__((common))
#endif

#define KIB ((size_t)1 << 10)
#define MIB ((size_t)1 << 20)
enum { CACHE_LINE_BYTES = 64 };

#define load_relaxed(object) atomic_load_explicit(object, memory_order_relaxed)
#define store_relaxed(object, value) atomic_store_explicit(object, value, memory_order_relaxed)

static inline size_t min_size(size_t a, size_t b) {
  return a < b ? a : b;
}

static inline size_t max_size(size_t a, size_t b) {
  return a > b ? a : b;
}

// a - b, or 0 when b is the larger.
static inline size_t excess(size_t a, size_t b) {
  return a > b ? a - b : 0;
}

// `unit` is a power of two.
static inline size_t round_down(size_t value, size_t unit) {
  return value & ~(unit - 1);
}

static inline size_t round_up(size_t value, size_t unit) {
  return round_down(value + unit - 1, unit);
}

// `value` is not 0.
static inline unsigned floor_log2(size_t value) {
  return (unsigned)(8 * sizeof(long) - 1) ^ (unsigned)__builtin_clzl(value);
}
