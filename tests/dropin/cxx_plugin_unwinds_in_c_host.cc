// In a program that links no C++ runtime, a C++ plug-in must be able to catch exceptions, and pthread_exit
// must run its destructors. Graphics drivers are loaded this way; a preloaded library that brings in a second
// set of _Unwind_ symbols mixes two unwinders.

#include <dlfcn.h>
#include <new>
#include <stdexcept>

#include "case.h"

#ifdef PLUGIN

static int destroyed;

struct Counted {
  ~Counted() {
    destroyed++;
  }
};

static void throw_past_destructor() {
  Counted counted;
  throw std::runtime_error("expected");
}

static void *exit_past_destructor(void *) {
  Counted counted;
  pthread_exit(nullptr);
}

extern "C" void exercise() {
  try {
    throw_past_destructor();
  } catch (const std::exception &) {
  }
  CHECK(destroyed == 1, "an exception skipped a destructor");
  run_thread(exit_past_destructor, nullptr);
  CHECK(destroyed == 2, "pthread_exit skipped a destructor");
}

#else

int main() {
  void *plugin = dlopen("./plugin.so", RTLD_NOW);
  CHECK(plugin, "%s", dlerror());
  ((void (*)())dlsym(plugin, "exercise"))();
  return 0;
}

#endif
