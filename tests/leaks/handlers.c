// Prints what a program can learn about its signal actions, which must not depend on tracking.
#include <errno.h>

#include "planted.h"

static void handle(int number) {
  printf("handled %d\n", number);
}

static const char *name_of(sighandler_t handler) {
  if (handler == handle) return "ours";
  if (handler == SIG_DFL) return "default";
  return handler == SIG_IGN ? "ignored" : "other";
}

static void show(int number) {
  enum { HAS_RESTORER = 0x04000000 };
  struct sigaction now;
  CHECK(sigaction(number, NULL, &now) == 0);
  printf("%d: %s, flags %x, mask %d, errno %d\n", number, name_of(now.sa_handler),
         now.sa_flags & ~HAS_RESTORER, sigismember(&now.sa_mask, SIGUSR1), errno);
}

int main(void) {
  static const int numbers[] = {SIGINT, SIGTERM, SIGSEGV, SIGABRT, SIGPIPE, SIGUSR2};
  for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++) {
    int number = numbers[i];
    errno = EDOM;
    show(number);
    puts(name_of(signal(number, handle)));
    raise(number);
    show(number);
    puts(name_of(signal(number, SIG_IGN)));
    raise(number);
    struct sigaction action = {.sa_handler = handle, .sa_flags = SA_RESETHAND | SA_NODEFER};
    sigaddset(&action.sa_mask, SIGUSR1);
    sigaction(number, &action, NULL);
    show(number);
    raise(number);
    show(number);
    puts(name_of(sysv_signal(number, handle)));
    puts(name_of(signal(number, SIG_DFL)));
    show(number);
  }
  return 0;
}
