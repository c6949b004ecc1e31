// Loses nothing, and keeps each block by a different kind of root.
#include <semaphore.h>
#include <stdint.h>
#include <ucontext.h>

#include "planted.h"

enum { PAGE_BYTES = 4096, STACK_BYTES = 1 << 18 };

static void *volatile global, *volatile interior, *volatile empty, *volatile empty_array;
static _Thread_local void *volatile local;
static sem_t ready;

FRAME void keep_in_variables(void) {
  global = malloc(1001);
  local = malloc(1002);
  char *whole = malloc(1003);
  interior = whole + 1002;
  empty = malloc(0);
  size_t *count = calloc(1, sizeof *count);
  empty_array = count + 1;  // as from new T[0]
  pthread_key_t key;
  pthread_key_create(&key, NULL);
  pthread_setspecific(key, malloc(1004));
  NO_TAIL_CALL();
}

FRAME void *keep_on_thread(void *unused) {
  sigset_t all;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, NULL);
  local = malloc(1005);
  void *volatile block = malloc(1006);
  sem_post(&ready);
  while (block) pause();
  return unused;
}

FRAME void *keep_in_register(void *unused) {
  void *block = malloc(1007);
  scrub();
  sem_post(&ready);
  while (block) USE(block);
  return unused;
}

FRAME void *keep_as_result(void *unused) {
  (void)unused;
  return malloc(1013);
}

FRAME void keep_in_mappings(void) {
  void **sparse = map_memory((size_t)1 << 28);
  sparse[1 << 24] = malloc(1008);
  void **sealed = map_memory(PAGE_BYTES);
  *sealed = malloc(1009);
  mprotect(sealed, PAGE_BYTES, PROT_READ);
  void **shared = mmap(NULL, PAGE_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  *shared = malloc(1010);
  void **in_break = sbrk(PAGE_BYTES);
  *in_break = malloc(1011);
}

// As the JVM keeps its inline caches. The address crosses a page.
FRAME void keep_in_generated_code(void) {
  char *code = map_memory((size_t)2 * PAGE_BYTES);
  void *block = malloc(1014);
  memcpy(code + PAGE_BYTES - (sizeof block > 4 ? 3 : 0), &block, sizeof block);
  mprotect(code, (size_t)2 * PAGE_BYTES, PROT_READ | PROT_EXEC);
}

static ucontext_t home;

FRAME void keep_on_fiber(void) {
  static ucontext_t suspended;
  void *volatile block = malloc(1012);
  scrub();
  swapcontext(&suspended, &home);
  free(block);
}

static void run_fiber(void *stack) {
  static ucontext_t fiber;
  getcontext(&fiber);
  fiber.uc_stack = (stack_t){.ss_sp = stack, .ss_size = STACK_BYTES};
  makecontext(&fiber, keep_on_fiber, 0);
  swapcontext(&home, &fiber);
}

FRAME void keep_on_fibers(void) {
  static void *volatile guarded;
  run_fiber(map_memory(STACK_BYTES));
  guarded = valloc(STACK_BYTES);
  memset(guarded, 1, STACK_BYTES);
  mprotect(guarded, PAGE_BYTES, PROT_NONE);
  run_fiber(guarded);
}

int main(void) {
  sem_init(&ready, 0, 0);
  start_thread(keep_on_thread, NULL);
  start_thread(keep_in_register, NULL);
  sem_wait(&ready);
  sem_wait(&ready);
  clockid_t clock;
  for (pthread_t unjoined = start_thread(keep_as_result, NULL); !pthread_getcpuclockid(unjoined, &clock);)
    usleep(1000);
  keep_on_fibers();
  keep_in_variables();
  keep_in_mappings();
  keep_in_generated_code();
  scrub();
  return 0;
}
