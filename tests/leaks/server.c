// Loses nothing, while threads start, end, resize blocks and move the only pointers to them. Prints its id
// when it is ready. For each line of input it keeps 100 more blocks, and answers; after "wait" it first
// lets some timeouts pass.
#include <poll.h>
#include <sys/epoll.h>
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

enum { BY_PAUSE, BY_NANOSLEEP, BY_POLL, BY_EPOLL, WAYS_TO_WAIT };

static int wait_for(size_t way, int ms) {
  if (way == BY_PAUSE) return pause();
  if (way == BY_NANOSLEEP) return nanosleep(&(struct timespec){ms / 1000, ms % 1000 * 1000000L}, NULL);
  return way == BY_POLL ? poll(NULL, 0, ms) : epoll_wait(epoll_create1(0), &(struct epoll_event){0}, 1, ms);
}

static void *sleep_undisturbed(void *way) {
  wait_for((size_t)way, 1000000);
  _exit(WRONG_STATUS);
}

// Through a long memmove, the words at one end are in vector registers alone.
static void *shift_pointers(void *unused) {
  enum { WORDS = 1 << 16, POINTERS = 4 };
  void **row = calloc(WORDS + POINTERS, sizeof *row);
  for (int i = 0; i < POINTERS; i++) row[WORDS - 1 - i] = malloc(1);
  for (volatile size_t bytes = WORDS * sizeof *row; bytes;) {
    memmove(row + POINTERS, row, bytes);
    memmove(row, row + POINTERS, bytes);
    memset(row + WORDS, 0, POINTERS * sizeof *row);
  }
  return unused;
}

static void time_out_in_each_way(void) {
  for (size_t way = BY_NANOSLEEP; way < WAYS_TO_WAIT; way++) CHECK(wait_for(way, 300) == 0);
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
  for (size_t way = 0; way < WAYS_TO_WAIT; way++) start_thread(sleep_undisturbed, (void *)way);
  start_thread(shift_pointers, NULL);
  char line[16];
  setvbuf(stdout, NULL, _IONBF, 0);
  printf("%d\n", getpid());
  while (fgets(line, sizeof line, stdin)) {
    if (line[0] == 'w') time_out_in_each_way();
    remember(BLOCKS_PER_LINE);
    puts("done");
  }
  CHECK(feof(stdin));
  return 0;
}
