// Loses blocks whose addresses linger where the program no longer holds them.
#include <fcntl.h>
#include <semaphore.h>
#include <ucontext.h>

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

enum { WAYS_TO_LOSE = 6 };

FRAME void lose_on_fiber(int way) {
  if (way == 0) LOSE(2001);
  if (way == 1) LOSE(200000);
  if (way == 2) USE(aligned_alloc(64, 640));
  if (way == 3) USE(realloc(malloc(107), 106));
  if (way == 4) USE(realloc(malloc(10), 7000));
  if (way == 5) USE(realloc(malloc(100000), 5000000));
}

static ucontext_t home, fiber;

FRAME void lose_and_yield(int way) {
  lose_on_fiber(way);
  swapcontext(&fiber, &home);
}

FRAME void leave_fiber_waiting(int way) {
  enum { STACK_BYTES = 1 << 16 };
  getcontext(&fiber);
  fiber.uc_stack = (stack_t){.ss_sp = map_memory(STACK_BYTES), .ss_size = STACK_BYTES};
  makecontext(&fiber, (void (*)(void))lose_and_yield, 1, way);
  swapcontext(&home, &fiber);
  memset(&fiber, 0, sizeof fiber);
}

int main(void) {
  sem_init(&ready, 0, 0);
  start_thread(sleeping_thread, NULL);
  sem_wait(&ready);
  lose_as_argument();
  leave_in_freed_blocks();
  lose_after_an_end_pointer(20);
  lose_in_file();
  for (int way = 0; way < WAYS_TO_LOSE; way++) leave_fiber_waiting(way);
  lose_on_stack();
  return 0;
}
