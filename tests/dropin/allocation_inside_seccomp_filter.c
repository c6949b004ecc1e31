// Once a program is running, allocating must need only memory, futex, clock and signal-mask system calls, in
// every thread. Embedded browsers and decoders install filters that kill on anything else, such as opening a
// file or starting a thread.

#include "sandbox.h"

int main(void) {
  free(malloc(100));
  usleep(50000);
  enter_sandbox(BY_SYSCALL_FOR_ALL_THREADS);
  allocate_in_sandbox();
  _exit(0);
}
