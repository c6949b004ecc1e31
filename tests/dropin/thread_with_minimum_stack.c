// A thread with the smallest allowed stack must start and allocate. Thread-local data of every preloaded
// library is carved out of each thread's stack, so large per-thread caches break programs that run their
// timer and audio threads on small ones.

#include <limits.h>

#include "case.h"

static void *work(void *result) {
  char locals[2048];
  memset(locals, 1, sizeof locals);
  for (size_t size = 16; size <= 16 << 20; size *= 2) {
    void *p = malloc(size);
    if (!p) return NULL;
    free(p);
  }
  return result;
}

int main(void) {
  pthread_attr_t attributes;
  pthread_t thread;
  void *result;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, PTHREAD_STACK_MIN);
  int error = pthread_create(&thread, &attributes, work, "finished");
  CHECK(error == 0, "pthread_create with the minimum stack: %s", strerror(error));
  pthread_join(thread, &result);
  CHECK(result, "malloc failed on the minimum stack");
  return 0;
}
