// The heap must work before any constructor has run, even when the first call comes from inside atexit, which
// holds a lock, and the first 32 thread keys are taken, so that setting another allocates. A program's
// libraries start before a preloaded one does.

#include <dlfcn.h>

#include "case.h"

static char *early_blocks[3];

static void nothing(void) {}

static void before_everything(void) {
  pthread_key_t key;
  for (int i = 0; i < 40; i++) pthread_key_create(&key, NULL);
  for (int i = 0; i < 100; i++) atexit(nothing);
  (void)dlsym(RTLD_DEFAULT, "a_name_that_nothing_defines");
  early_blocks[0] = malloc(24);
  early_blocks[1] = calloc(1, 8 << 20);
  early_blocks[2] = aligned_alloc(4096, 4096);
  for (int i = 0; i < 3; i++)
    if (early_blocks[i]) strcpy(early_blocks[i], "kept");
}
__attribute__((section(".preinit_array"), used)) static void (*early)(void) = before_everything;

static void *resize_early_blocks(void *unused) {
  for (int i = 0; i < 3; i++) {
    CHECK(early_blocks[i], "early allocation %d failed", i);
    char *p = realloc(early_blocks[i], 100000);
    CHECK(p && strcmp(p, "kept") == 0, "realloc lost early block %d", i);
    free(p);
  }
  return unused;
}

int main(void) {
  run_thread(resize_early_blocks, NULL);
  return 0;
}
