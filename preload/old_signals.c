// The further ways to set a handler that glibc has.

#include <signal.h>

#include "alias.h"
#include "os/os.h"
#include "signals.h"

EXPORT sighandler_t bsd_signal(int number, sighandler_t handler) {
  static _Atomic(void *) next;
  return signals_set_handler(os_next_symbol(&next, "signal"), number, handler);
}

// What `signal` means in a program compiled as strict ISO C.
EXPORT sighandler_t __sysv_signal(int number, sighandler_t handler) {
  static _Atomic(void *) next;
  return signals_set_handler(os_next_symbol(&next, "__sysv_signal"), number, handler);
}

EXPORT sighandler_t sigset(int number, sighandler_t handler) {
  static _Atomic(void *) next;
  return signals_set_handler(os_next_symbol(&next, "sigset"), number, handler);
}

ALIAS(sysv_signal, __sysv_signal);
