// What the drop-in cases share, in C and C++. A case is a program that passes on glibc and knows nothing of
// poolhall. It exits 0 to pass, and says why on standard error when it does not.

#pragma once

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { SKIP_STATUS = 77, PATIENCE_MS = 5000 };

#define LENGTH(array) (sizeof(array) / sizeof *(array))

// _exit, since the heap may be in no state to run exit handlers.
#define LEAVE(status, ...) (fprintf(stderr, __VA_ARGS__), fputc('\n', stderr), _exit(status))
#define FAIL(...) LEAVE(1, __VA_ARGS__)
#define CHECK(ok, ...) ((ok) ? (void)0 : FAIL(__VA_ARGS__))
// For what the system forbids, whatever the allocator.
#define SKIP(...) LEAVE(SKIP_STATUS, __VA_ARGS__)

static inline bool filled_with(const void *block, size_t size, int byte) {
  const unsigned char *bytes = (const unsigned char *)block;
  return size == 0 || (bytes[0] == (unsigned char)byte && memcmp(bytes, bytes + 1, size - 1) == 0);
}

static inline void *filled_block(size_t size, int byte) {
  void *block = malloc(size);
  CHECK(block, "malloc(%zu) failed", size);
  return memset(block, byte, size);
}

// Takes and gives back about 25 MiB in blocks from 16 bytes to 1 MiB.
static inline void churn(void) {
  void *blocks[204];
  for (size_t i = 0; i < LENGTH(blocks); i++) blocks[i] = filled_block((size_t)16 << i % 17, 1);
  for (size_t i = 0; i < LENGTH(blocks); i++) free(blocks[i]);
}

static inline void *churn_thread(void *result) {
  churn();
  return result;
}

// Reads from the start of a file to its end or to the end of the buffer, without allocating.
static inline char *read_text(int fd, char *text, size_t capacity) {
  ssize_t length = pread(fd, text, capacity - 1, 0);
  CHECK(length >= 0, "cannot read descriptor %d: %s", fd, strerror(errno));
  text[length] = '\0';
  return text;
}

// The number after a name such as "VmRSS:" in a status file of /proc.
static inline long field_of(const char *path, const char *name) {
  char text[8192];
  int fd = open(path, O_RDONLY);
  CHECK(fd >= 0, "cannot open %s", path);
  const char *at = strstr(read_text(fd, text, sizeof text), name);
  close(fd);
  CHECK(at, "no %s in %s", name, path);
  return strtol(at + strlen(name), NULL, 10);
}

static inline long status_field(const char *name) {
  return field_of("/proc/self/status", name);
}

static inline long resident_mib(void) {
  return status_field("VmRSS:") / 1024;
}

static inline pthread_t start_thread(void *(*work)(void *), void *argument) {
  pthread_t thread;
  int error = pthread_create(&thread, NULL, work, argument);
  CHECK(error == 0, "pthread_create: %s", strerror(error));
  return thread;
}

static inline void *run_thread(void *(*work)(void *), void *argument) {
  void *result = NULL;
  pthread_join(start_thread(work, argument), &result);
  return result;
}

// When a timed wait should take its partner for stuck.
static inline struct timespec deadline(void) {
  struct timespec limit;
  clock_gettime(CLOCK_REALTIME, &limit);
  limit.tv_sec += PATIENCE_MS / 1000;
  return limit;
}

// Gives the child's wait status.
static inline int wait_for(pid_t child, const char *what) {
  CHECK(child > 0, "fork failed");
  for (int ms = 0; ms < PATIENCE_MS; ms++) {
    int status = 0;
    if (waitpid(child, &status, WNOHANG) == child) return status;
    usleep(1000);
  }
  kill(child, SIGKILL);
  FAIL("%s never ended", what);
}

// A child that skips takes its parent with it.
static inline void expect_success(pid_t child, const char *what) {
  int status = wait_for(child, what);
  if (WIFEXITED(status) && WEXITSTATUS(status) == SKIP_STATUS) _exit(SKIP_STATUS);
  CHECK(status == 0, "%s ended with wait status %#x", what, status);
}

static inline void churn_in_child(void) {
  pid_t child = fork();
  if (child == 0) {
    churn();
    _exit(0);
  }
  expect_success(child, "a child that allocates");
}

// Runs this program again, with one argument.
static inline pid_t start_self(const char *argument) {
  pid_t child = fork();
  if (child == 0) {
    execl("/proc/self/exe", "child", argument, (char *)NULL);
    _exit(127);
  }
  return child;
}
