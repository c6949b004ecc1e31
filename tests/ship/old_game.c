// A 32-bit game from the days when the stack was aligned to 4 bytes. Its argument says what it does.

#include "leaks/planted.h"

enum { MIB = 1 << 20 };

// Called with the stack at each of its four possible alignments.
static FRAME void *play(void *unused) {
  for (size_t size = 1; size < 64 * MIB; size *= 3) {
    char *block = realloc(calloc(1, size), 2 * size);
    CHECK(block && (size_t)block % 16 == 0 && block[size - 1] == 0);
    free(block);
  }
  LOSE(1001);
  NO_TAIL_CALL();
  return unused;
}

static void *play_and_pause(void *unused) {
  play(unused);
  pause();
  _exit(WRONG_STATUS);
}

static FRAME void shifted(size_t bytes) {
  __asm__ volatile("mov %%esp, %%esi; sub %0, %%esp; push $0; call *%1; mov %%esi, %%esp"
                   :
                   : "b"(bytes), "D"(play)
                   : "eax", "ecx", "edx", "esi", "memory", "cc");
  USE(__builtin_frame_address(0));
}

static size_t largest_mapping_mib(void) {
  for (size_t mib = 4095;; mib--) {
    void *mapping = mmap(NULL, mib * MIB, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (mapping != MAP_FAILED) return munmap(mapping, mib * MIB), mib;
  }
}

// Touches none of it.
static size_t mib_until_refused(size_t size) {
  static void *blocks[1 << 20];
  size_t count = 0;
  while (count < sizeof blocks / sizeof *blocks && (blocks[count] = malloc(size))) count++;
  for (size_t index = 0; index < count; index++) free(blocks[index]);
  return (size_t)((unsigned long long)count * size / MIB);
}

int main(int count, char **arguments) {
  CHECK(count > 1);
  if (strcmp(arguments[1], "play") == 0) {
    pthread_join(start_thread(play, NULL), NULL);
    for (size_t bytes = 0; bytes < 16; bytes += 4) shifted(bytes);
    scrub();
  } else if (strcmp(arguments[1], "wait") == 0) {
    pthread_t sleeper = start_thread(play_and_pause, NULL);
    dprintf(STDOUT_FILENO, "%d\n", getpid());
    CHECK(getchar() == EOF && pthread_tryjoin_np(sleeper, NULL) != 0);
  } else if (strcmp(arguments[1], "map") == 0) {
    LOSE(1);
    printf("%zu\n", largest_mapping_mib());
  } else {
    for (int index = 2; index < count; index++)
      printf("%zu\n", mib_until_refused(strtoul(arguments[index], NULL, 0)));
  }
  return 0;
}
