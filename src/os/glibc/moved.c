// Lets a shared library that was linked against a new glibc load on any since 2.17. The linker sends each
// call named here to its wrapper, which finds the function in whichever library has it: before 2.34 they are
// in libpthread and libdl, which a program need not have. Static libraries are linked without this file.

#include <dlfcn.h>
#include <errno.h>
#include <signal.h>

#include "os/glibc/find_object.h"
#include "os/os.h"

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and lists
#define MOVED(name, type, parameters, arguments, otherwise) \
  type __wrap_##name parameters {                           \
    static _Atomic(void *) found;                           \
    __typeof__(name) *call = os_next_symbol(&found, #name); \
    return call ? call arguments : otherwise;               \
  }
// NOLINTEND(bugprone-macro-parentheses)

// clang-format off
MOVED(pthread_attr_setstacksize, int, (pthread_attr_t *attributes, size_t size), (attributes, size), ENOSYS)
MOVED(pthread_join, int, (pthread_t thread, void **result), (thread, result), ENOSYS)
MOVED(pthread_key_create, int, (pthread_key_t *key, void (*end)(void *)), (key, end), ENOSYS)
MOVED(pthread_key_delete, int, (pthread_key_t key), (key), ENOSYS)
MOVED(pthread_setspecific, int, (pthread_key_t key, const void *value), (key, value), ENOSYS)
MOVED(pthread_mutex_consistent, int, (pthread_mutex_t *mutex), (mutex), ENOSYS)
MOVED(pthread_mutex_trylock, int, (pthread_mutex_t *mutex), (mutex), ENOSYS)
MOVED(pthread_mutexattr_init, int, (pthread_mutexattr_t *attributes), (attributes), ENOSYS)
MOVED(pthread_mutexattr_setrobust, int, (pthread_mutexattr_t *attributes, int robust), (attributes, robust), ENOSYS)
MOVED(pthread_sigmask, int, (int how, const sigset_t *set, sigset_t *before), (how, set, before), ENOSYS)
MOVED(dladdr, int, (const void *address, Dl_info *answer), (address, answer), 0)
MOVED(dladdr1, int, (const void *address, Dl_info *answer, void **more, int what), (address, answer, more, what), 0)
MOVED(dlclose, int, (void *library), (library), -1)
MOVED(dlopen, void *, (const char *file, int mode), (file, mode), NULL)
MOVED(dlerror, char *, (void), (), "libdl is not loaded")
MOVED(dlinfo, int, (void *library, int request, void *answer), (library, request, answer), -1)
MOVED(dlsym, void *, (void *library, const char *name), (library, name), NULL)
// clang-format on

// New in 2.35.
int __wrap__dl_find_object(void *address, struct dl_find_object *result) {
  static _Atomic(void *) found;
  if (!os_next_symbol(&found, "_dl_find_object")) store_relaxed(&found, (void *)find_object_in_list);
  return ((__typeof__(_dl_find_object) *)load_relaxed(&found))(address, result);
}
