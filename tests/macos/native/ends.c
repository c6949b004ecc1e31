// Loses 4242 bytes while a thread holds a block on its stack, and ends in the way that its argument names.

#include <stdatomic.h>

#include "leaks/planted.h"

static atomic_bool holding;

static void *hold(void *unused) {
  void *volatile block = malloc(1111);
  holding = 1;
  while (block) pause();
  return unused;
}

static FRAME void lose_one(void) {
  LOSE(4242);
}

int main(int count, char **arguments) {
  CHECK(count == 2);
  start_thread(hold, NULL);
  while (!holding) usleep(1000);
  lose_one();
  scrub();
  printf("%s", arguments[1]);
  if (strcmp(arguments[1], "exit") == 0) exit(3);
  if (strcmp(arguments[1], "_exit") == 0) _exit(4);
  if (strcmp(arguments[1], "term") == 0) raise(SIGTERM);
  if (strcmp(arguments[1], "crash") == 0) __builtin_trap();
  return 5;
}
