// Loses blocks whose addresses linger where the program no longer holds them.
#include <fcntl.h>
#include <semaphore.h>

#include "planted.h"

static void *volatile kept[256];
static int kept_count;

FRAME void *lose_from_freed(void) {
  void *block = malloc(1001);
  USE(block);
  return block;
}

FRAME void leave_in_freed_blocks(void) {
  static const size_t sizes[] = {48, 500, 3000, 100000};
  for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) {
    size_t last = sizes[i] / sizeof(void *) - 1;
    void *volatile *holder = malloc(sizes[i]);
    holder[last] = lose_from_freed();
    free((void *)holder);
    kept[kept_count++] = malloc(sizes[i]);

    holder = malloc(sizes[i]);
    holder[last] = lose_from_freed();
    kept[kept_count++] = realloc(realloc((void *)holder, sizes[i] - sizeof(void *)), sizes[i]);

    holder = malloc(sizes[i]);
    holder[last] = lose_from_freed();
    free((void *)holder);
  }
}

// A full vector points just past its block, where the next one could begin.
FRAME void lose_after_an_end_pointer(int count) {
  for (int i = 0; i < count; i++) {
    char *full = malloc(64);
    kept[kept_count++] = full;
    kept[kept_count++] = full + 64;
    LOSE(64);
  }
}

FRAME void lose_in_file(void) {
  int file = open("mapped", O_RDWR | O_CREAT, 0600);
  CHECK(ftruncate(file, sizeof(void *)) == 0);
  void **shared = mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  *shared = malloc(1003);
}

FRAME void lose_on_stack(void) {
  void *volatile copies[64];
  void *block = malloc(1004);
  for (int i = 0; i < 63; i++) copies[i] = block;
  USE(copies);
}

static sem_t ready;

FRAME void *ending_thread(void *argument) {
  USE(argument);
  lose_on_stack();
  return NULL;
}

FRAME void *sleeping_thread(void *unused) {
  lose_on_stack();
  sem_post(&ready);
  pause();
  return unused;
}

FRAME void lose_as_argument(void) {
  pthread_join(start_thread(ending_thread, malloc(1005)), NULL);
  NO_TAIL_CALL();
}

int main(void) {
  sem_init(&ready, 0, 0);
  start_thread(sleeping_thread, NULL);
  sem_wait(&ready);
  lose_as_argument();
  leave_in_freed_blocks();
  lose_after_an_end_pointer(20);
  lose_in_file();
  lose_on_stack();
  return 0;
}
