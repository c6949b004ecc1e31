// When main exits or is cancelled before the other threads, the last of them must run the exit handlers, with
// an ordinary stack and signal mask, and flush standard output. On a thread of the allocator's own they would
// have neither.

#include <sys/mman.h>
#include <threads.h>

#include "case.h"

static pthread_t main_thread;

static void save_game(void) {
  char buffer[512 << 10];
  memset(buffer, 1, sizeof buffer);
  sigset_t blocked;
  pthread_sigmask(SIG_BLOCK, NULL, &blocked);
  CHECK(!sigismember(&blocked, SIGTERM), "an exit handler ran with signals blocked");
  printf("saved");
}

static void *outlive_main(void *way) {
  if (strcmp(way, "cancellation") == 0) pthread_cancel(main_thread);
  pthread_join(main_thread, NULL);
  churn();
  printf("worker ");
  return NULL;
}

static void end_main_first(char *way) {
  main_thread = pthread_self();
  atexit(save_game);
  printf("main ");
  start_thread(outlive_main, way);
  if (strcmp(way, "pthread_exit") == 0) pthread_exit(NULL);
  if (strcmp(way, "thrd_exit") == 0) thrd_exit(0);
  for (;;) pause();
}

int main(int argc, char **argv) {
  if (argc > 1) end_main_first(argv[1]);
  const char *ways[] = {"pthread_exit", "thrd_exit", "cancellation"};
  for (size_t i = 0; i < LENGTH(ways); i++) {
    int output = memfd_create("output", 0);
    dup2(output, 1);
    expect_success(start_self(ways[i]), ways[i]);
    char text[64];
    CHECK(strcmp(read_text(output, text, sizeof text), "main worker saved") == 0,
          "after %s the output is '%s'", ways[i], text);
  }
  return 0;
}
