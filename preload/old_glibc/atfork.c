// Our fork handlers must be the first to be registered. Before glibc 2.34 libpthread takes the one place
// among the constructors that would ensure it, so every pthread_atfork starts this library on its way.

#include "../start.h"
#include "os/os.h"

EXPORT int __register_atfork(void (*before)(void), void (*in_parent)(void), void (*in_child)(void),
                             void *module) {
  static _Atomic(void *) next;
  ensure_started();
  return ((__typeof__(__register_atfork) *)os_next_symbol(&next, "__register_atfork"))(before, in_parent,
                                                                                       in_child, module);
}
