// Fork handlers must be able to allocate and free, whether they were registered before the allocator's own or
// after. glibc locks its heap only once they have all run.

#include "case.h"

static int calls;

static void handler(void) {
  churn();
  calls++;
}

static void register_handlers(void) {
  pthread_atfork(handler, handler, handler);
}
__attribute__((section(".preinit_array"), used)) static void (*early)(void) = register_handlers;

static void *fork_once(void *unused) {
  calls = 0;
  pid_t child = fork();
  CHECK(calls == 4, "%d handlers ran, not 4", calls);
  if (child == 0) _exit(0);
  expect_success(child, "the child");
  return unused;
}

int main(void) {
  alarm(20);
  free(malloc(100));
  register_handlers();
  fork_once(NULL);
  run_thread(fork_once, NULL);
  return 0;
}
