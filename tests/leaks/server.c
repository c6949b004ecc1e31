// Loses nothing, while threads start, end, resize blocks and move the only pointers to them. Prints its id
// when it is ready. For each line of input it keeps 100 more blocks, and answers.
#include <time.h>

#include "planted.h"

enum { WORKERS = 3, SLOTS = 16, BLOCKS_PER_LINE = 100 };

static void *churn(void *argument) {
  unsigned seed = (unsigned)(size_t)argument;
  void **volatile holders[SLOTS] = {0};
  for (int turn = 0; turn < 2000; turn++) {
    int slot = rand_r(&seed) % SLOTS;
    void **resized = realloc(holders[slot], (size_t)16 << rand_r(&seed) % 20);
    if (!holders[slot]) *resized = malloc(100);
    holders[slot] = NULL;
    void *volatile moving = *resized;
    *resized = NULL;
    *resized = realloc(moving, 1 + rand_r(&seed) % 300);
    holders[slot] = resized;
  }
  for (int slot = 0; slot < SLOTS; slot++) {
    if (holders[slot]) free(*holders[slot]);
    free((void *)holders[slot]);
  }
  return NULL;
}

static void *respawn(void *first_seed) {
  for (char *seed = first_seed;; seed += WORKERS) pthread_join(start_thread(churn, seed), NULL);
  return NULL;
}

static void *sleep_undisturbed(void *how) {
  if (how) {
    pause();
  } else {
    nanosleep(&(struct timespec){.tv_sec = 1000}, NULL);
  }
  _exit(WRONG_STATUS);
}

FRAME void remember(int count) {
  static void *volatile history;
  for (int i = 0; i < count; i++) {
    void **entry = malloc(4096);
    *entry = history;
    history = entry;
  }
}

int main(void) {
  for (size_t i = 0; i < WORKERS; i++) start_thread(respawn, (void *)i);
  start_thread(sleep_undisturbed, NULL);
  start_thread(sleep_undisturbed, "pause");
  char line[16];
  setvbuf(stdout, NULL, _IONBF, 0);
  printf("%d\n", getpid());
  while (fgets(line, sizeof line, stdin)) {
    remember(BLOCKS_PER_LINE);
    puts("done");
  }
  CHECK(feof(stdin));
  return 0;
}
