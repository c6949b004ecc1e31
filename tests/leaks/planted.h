// Keeps the optimiser from removing a planted leak or a named frame.
#pragma once

#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#if __has_attribute(noipa)
#define FRAME __attribute__((noipa))
#else
#define FRAME __attribute__((noinline))
#endif
#define USE(pointer) __asm__ volatile("" : : "r"(pointer) : "memory")
#define NO_TAIL_CALL() __asm__ volatile("" : : : "memory")
#define LOSE(size) USE(malloc(size))

enum { WRONG_STATUS = 99 };
#define CHECK(condition)                                              \
  do {                                                                \
    if (!(condition)) {                                               \
      fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, #condition); \
      _exit(WRONG_STATUS);                                            \
    }                                                                 \
  } while (0)

// Overwrites the dead part of the stack, so that no stale pointer survives there.
static FRAME __attribute__((unused)) void scrub(void) {
  char dead[16384];
  memset(dead, 0, sizeof dead);
  USE(dead);
}

static inline void *map_memory(size_t size) {
  void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  CHECK(memory != MAP_FAILED);
  return memory;
}

static inline pthread_t start_thread(void *(*work)(void *), void *argument) {
  pthread_t thread;
  CHECK(pthread_create(&thread, NULL, work, argument) == 0);
  return thread;
}
