// A program that wraps malloc, free and pthread_create, and forwards to the next definition, must see its own
// calls balance and only its own threads. Engines count their memory and register their threads this way.
//
// flags: -rdynamic

#include <dlfcn.h>
#include <stdatomic.h>

#include "case.h"

#define NEXT(name) ((__typeof__(name) *)dlsym(RTLD_NEXT, #name))

static _Thread_local int mallocs, frees;
static atomic_int threads;

void *malloc(size_t size) {
  mallocs++;
  return NEXT(malloc)(size);
}

void free(void *block) {
  frees += block != NULL;
  NEXT(free)(block);
}

int pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*work)(void *),
                   void *argument) {
  threads++;
  return NEXT(pthread_create)(thread, attributes, work, argument);
}

static void *count_calls(void *unused) {
  for (size_t size = 16; size <= 64 << 20; size *= 2) {
    mallocs = frees = 0;
    free(realloc(realloc(malloc(size), size * 3), size / 4));
    free(calloc(1, size));
    free(aligned_alloc(64, size));
    CHECK(mallocs == 1 && frees == 3, "at %zu bytes the wrappers saw %d mallocs and %d frees", size, mallocs,
          frees);
  }
  return unused;
}

int main(void) {
  count_calls(NULL);
  run_thread(count_calls, NULL);
  CHECK(threads == 1, "the wrapper saw %d threads", threads);
  return 0;
}
