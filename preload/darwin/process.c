// Hears of the program's threads, which start the background thread, and of its exit.

#include <stdlib.h>

#include "../start.h"
#include "heap/background.h"
#include "os/darwin/darwin.h"
#include "os/os.h"
#include "os/system.h"

static int wrapped_pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*work)(void *),
                                  void *argument) {
  int error = pthread_create(thread, attributes, work, argument);
  if (!error && started) background_start();
  return error;
}
OS_WRAP(pthread_create, wrapped_pthread_create);

// Not declared as never returning, so that it ends in a tail call.
static void wrapped_exit(int status) {
  os_call_with_registers_saved(status, 0, darwin_exit);
}
OS_WRAP(exit, wrapped_exit);
