// Programs for tests/check/check_test.sh, chosen by the argument.

#include <setjmp.h>
#include <sys/mman.h>

#include "check/frames.h"

static void *volatile kept[4096];
static sigjmp_buf recovery;
static volatile int faults_seen;

static void stale_read(void) {
  volatile char *block = make_block(64);
  block[0] = 42;
  first_free((void *)block);
  CHECK(block[0] == 42, "the read did not go on with what the block held");
}

static void count_fault(int number) {
  (void)number;
  faults_seen++;
  siglongjmp(recovery, 1);
}

static void fault_at(volatile char *address) {
  if (!sigsetjmp(recovery, 1)) *address = 1;
}

// The game's faults are one in no mapping, and one in a page that it closed inside a guarded block.
static void own_handler(void) {
  struct sigaction action = {.sa_handler = count_fault};
  sigaction(SIGSEGV, &action, NULL);
  stale_read();
  fault_at((char *)16);
  size_t page = (size_t)getpagesize();
  char *pages = kept[0] = valloc(2 * page);
  mprotect(pages, page, PROT_NONE);
  fault_at(pages);
  CHECK(faults_seen == 2, "the handler saw %d faults", faults_seen);
  sigaction(SIGSEGV, NULL, &action);
  CHECK(action.sa_handler == count_fault && !(action.sa_flags & SA_SIGINFO),
        "sigaction shows another action");
}

static void one_shot_handler(void) {
  sigaction(SIGSEGV, &(struct sigaction){.sa_handler = count_fault, .sa_flags = SA_RESETHAND}, NULL);
  stale_read();
  fault_at((char *)16);
  printf("handled %d\n", faults_seen);
  fflush(stdout);
  fault_at((char *)16);
}

static void *free_on_thread(void *block) {
  first_free(block);
  return NULL;
}

static void across_threads(void) {
  char *block = make_block(100);
  pthread_t thread;
  pthread_create(&thread, NULL, free_on_thread, block);
  pthread_join(thread, NULL);
  second_free(block);
}

// Both blocks have left the quarantine, and nothing of their sizes has been allocated since.
static void long_after(void) {
  char *blocks[] = {make_block(700), make_block(100 << 20)};
  kept[0] = make_block(700);
  for (size_t i = 0; i < LENGTH(blocks); i++) first_free(blocks[i]);
  for (int i = 0; i < 200000; i++) free(malloc(200));
  for (size_t i = 0; i < LENGTH(blocks); i++) second_free(blocks[i]);
}

static void repeats(void) {
  for (volatile int i = 0; i < 1000; i++) {
    char *block = make_block(21);
    block[21] = 0;
    first_free(block);
  }
}

// Runs until a sweep has stopped it.
static void never_freed(void) {
  char *block = kept[0] = make_block(21);
  block[21] = 0;
  for (time_t start = time(NULL); time(NULL) - start < PATIENCE_MS / 1000;) free(malloc(8));
}

static void through_neighbours(void) {
  for (size_t i = 0; i < 64; i++) kept[i] = make_block(40);
  memset(kept[32], 'x', 300);
  for (size_t i = 64; i--;) first_free(kept[i]);
}

static void patterns(void) {
  for (size_t size = 1; size < 100000; size = size * 3 / 2 + 1) {
    char *block = make_block(size);
    CHECK(filled_with(block, size, 0xcd), "a new block of %zu bytes has no pattern", size);
    memset(block, 1, size);
    block = realloc(block, size + 5);
    CHECK(filled_with(block, size, 1) && filled_with(block + size, 5, 0xcd), "growing from %zu", size);
    first_free(block);
    CHECK(filled_with(block, size, 0xdd), "a freed block of %zu bytes is not filled", size);
  }
}

FRAME void lose_blocks(void) {
  for (size_t alignment = 16; alignment <= 16384; alignment *= 4) {
    for (size_t size = 1000; size <= 1000000; size *= 10) {
      void **reachable = aligned_alloc(alignment, size);
      reachable[0] = kept[0];
      reachable[size / sizeof *reachable - 1] = make_block(8) + 7;
      kept[0] = reachable;
      *(void **)aligned_alloc(alignment, size) = make_block(10);
    }
  }
}

FRAME void scrub_stack(void) {
  volatile char dead[16384];
  for (size_t i = 0; i < sizeof dead; i++) dead[i] = 0;
}

static void leaks(void) {
  lose_blocks();
  scrub_stack();
}

// Nothing has been freed yet, so no earlier block can have lain at these addresses.
static void aligned_interiors(void) {
  for (size_t size = 100; size <= 1000000; size *= 10) {
    char *block = kept[size % 4093] = make_block(size);
    first_free(block + 16);
    first_free(block + size / 64 * 64);
  }
}

static void forks(void) {
  char *block = kept[0] = make_block(5);
  first_free(block);
  second_free(block);
  if (fork() == 0) exit(0);
  wait(NULL);
}

// A child of poolhall's would show as a signal, and as something to wait for.
static void three_errors(void) {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGCHLD);
  sigprocmask(SIG_BLOCK, &signals, NULL);
  CHECK(chdir("/") == 0, "no root folder");
  char *block = make_block(5);
  first_free(block);
  for (volatile int i = 0; i < 1000; i++) second_free(block);
  stale_read();
  CHECK(sigpending(&signals) == 0 && !sigismember(&signals, SIGCHLD) && wait(NULL) < 0,
        "the game saw a child");
  block = make_block(21);
  block[21] = 0;
  first_free(block);
}

static void many_blocks(void) {
  void **list = NULL;
  for (int i = 0; i < 70000; i++) {
    void **node = malloc(16);
    *node = list;
    kept[0] = list = node;
  }
  for (int i = 0; i < 1000; i++) {
    void *own = mmap(NULL, 1, i % 2 ? PROT_READ : PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(own != MAP_FAILED, "no mapping was left to the program");
  }
}

// A stack that is new after a busy start still gets its first blocks guarded.
static void late_stale_read(void) {
  for (size_t i = 0; i < 1000000; i++) {
    free(kept[i % LENGTH(kept)]);
    kept[i % LENGTH(kept)] = malloc(i % 200);
  }
  stale_read();
}

static pthread_barrier_t sweep_is_in_block;

static void *free_when_told(void *block) {
  pthread_barrier_wait(&sweep_is_in_block);
  first_free(block);
  return NULL;
}

static void *page_of(void *address) {
  return (void *)((uintptr_t)address & -(uintptr_t)getpagesize());
}

// Stands in for a sweeping thread that loses its processor just as it has found a block live.
static void stall_the_sweep(int number) {
  (void)number;
  faults_seen++;
  mprotect(page_of(kept[0]), 1, PROT_READ | PROT_WRITE);
  pthread_barrier_wait(&sweep_is_in_block);
  usleep(100000);
}

static void freed_during_sweep(void) {
  pthread_t thread;
  pthread_barrier_init(&sweep_is_in_block, NULL, 2);
  pthread_create(&thread, NULL, free_when_told, kept[0] = make_block(1000));
  signal(SIGSEGV, stall_the_sweep);
  mprotect(page_of(kept[0]), 1, PROT_NONE);
  while (!faults_seen) free(malloc(16));
  pthread_join(thread, NULL);
}

int main(int count, char **arguments) {
  (void)count;
  static const scene scenes[] = {
      {"own-handler", own_handler},
      {"one-shot-handler", one_shot_handler},
      {"across-threads", across_threads},
      {"long-after", long_after},
      {"repeats", repeats},
      {"never-freed", never_freed},
      {"through-neighbours", through_neighbours},
      {"patterns", patterns},
      {"leaks", leaks},
      {"aligned-interiors", aligned_interiors},
      {"forks", forks},
      {"three-errors", three_errors},
      {"freed-during-sweep", freed_during_sweep},
      {"many-blocks", many_blocks},
      {"late-stale-read", late_stale_read},
  };
  return play_scene(scenes, LENGTH(scenes), arguments);
}
