// usage: inner_stack fiber|handler
// Exits on a stack that is a local array of main's, while a frame below that array holds a block.
#include <ucontext.h>

#include "planted.h"

static void leave(int unused) {
  (void)unused;
  exit(0);
}

FRAME void hold_and_switch(const ucontext_t *fiber) {
  void *volatile block = malloc(1001);
  if (fiber) setcontext(fiber);
  raise(SIGUSR1);
  free(block);
}

int main(int argc, char **argv) {
  CHECK(argc == 2);
  char room[1 << 16];
  stack_t stack = {.ss_sp = room, .ss_size = sizeof room};
  if (strcmp(argv[1], "fiber") == 0) {
    static ucontext_t fiber;
    getcontext(&fiber);
    fiber.uc_stack = stack;
    makecontext(&fiber, (void (*)(void))leave, 1, 0);
    hold_and_switch(&fiber);
  }
  sigaltstack(&stack, NULL);
  sigaction(SIGUSR1, &(struct sigaction){.sa_handler = leave, .sa_flags = SA_ONSTACK}, NULL);
  hold_and_switch(NULL);
  return WRONG_STATUS;
}
