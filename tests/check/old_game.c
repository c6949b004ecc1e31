// The habits of old games that --forgive must survive, chosen by the argument.

#include <malloc.h>

#include "check/frames.h"

#define EACH_SIZE(size) for (size_t size = 1; (size) < 1 << 20; (size) += (size) / 3 + 1)

// Fails if the heap hands out any byte twice.
static void expect_sound_heap(size_t size) {
  char *blocks[24];
  for (size_t i = 0; i < LENGTH(blocks); i++) blocks[i] = filled_block(size, (int)i);
  for (size_t i = 0; i < LENGTH(blocks); i++) {
    CHECK(filled_with(blocks[i], size, (int)i), "blocks of %zu bytes overlap", size);
    free(blocks[i]);
  }
}

static void reads_before_writing(void) {
  churn();
  EACH_SIZE(size) {
    char *block = make_block(size);
    CHECK(filled_with(block, size, 0), "a new block of %zu bytes is not zero", size);
    block = realloc(memset(block, 7, size), 2 * size);
    CHECK(filled_with(block, size, 7) && filled_with(block + size, size, 0), "growing from %zu", size);
    free(memset(block, 7, 2 * size));
    block = memalign(256, size);
    CHECK(filled_with(block, size, 0), "an aligned block of %zu bytes is not zero", size);
    free(memset(block, 7, size));
  }
}

static void reads_big_buffers(void) {
  for (size_t round = 0; round < 40; round++) {
    size_t size = (2 << 20) + round % 5 * 700001;
    char *block = make_block(size);
    CHECK(filled_with(block, size, 0), "a reused block of %zu bytes is not zero", size);
    for (size_t at = round; at < size; at += 100003) block[at] = 1;
    block[size - 1] = 1;
    first_free(block);
  }
}

static void uses_after_free(void) {
  churn();
  EACH_SIZE(size) {
    char *freed = filled_block(size, 9);
    char *moved = filled_block(size, 9);
    first_free(freed);
    free(realloc(moved, 2 * size + 64));
    for (size_t i = 0; i < 1000 && i * size < 256 << 10; i++) free(filled_block(size, 1));
    CHECK(filled_with(freed, size, 9) && filled_with(moved, size, 9), "a freed block of %zu bytes changed",
          size);
    char *again = realloc(freed, size + 1);
    CHECK(filled_with(again, size, 9), "realloc lost a freed block of %zu bytes", size);
    free(again);
  }
}

static void overruns(void) {
  EACH_SIZE(size) {
    char *blocks[8];
    for (size_t i = 0; i < LENGTH(blocks); i++) blocks[i] = make_block(size);
    for (size_t i = 0; i < LENGTH(blocks); i++) memset(blocks[i], (int)i, size + 16);
    for (size_t i = 0; i < LENGTH(blocks); i++) {
      CHECK(filled_with(blocks[i], size + 16, (int)i), "an overrun of %zu bytes reached a block", size);
      free(blocks[i]);
    }
  }
}

static void frees_twice(void) {
  EACH_SIZE(size) {
    char *block = make_block(size);
    first_free(block);
    second_free(block);
    expect_sound_heap(size);
  }
  char *huge = make_block(100 << 20);
  first_free(huge);
  second_free(huge);
}

static void frees_anything(void) {
  static char global[64] = "kept";
  char local[64] = "";
  char *pointers[] = {global, global + 16, local, local + 16, (char *)"literal", (char *)4096, (char *)-16};
  for (size_t i = 0; i < LENGTH(pointers); i++) first_free(pointers[i]);
  CHECK(strcmp(realloc(pointers[0], 64), "kept") == 0, "realloc lost a global's text");
  EACH_SIZE(size) {
    char *block = filled_block(size + 16, 5);
    first_free(block + 1);
    first_free(block + 16);
    expect_sound_heap(size + 16);
    CHECK(filled_with(block, size + 16, 5), "a free inside a block of %zu bytes freed it", size);
  }
}

static void churns(void) {
  for (size_t i = 0; i < 1000000; i++) free(filled_block(i % 500, 1));
  for (int i = 0; i < 10; i++) churn();
  long peak_kib = field_of("/proc/self/status", "VmHWM:");
  CHECK(peak_kib < 80 << 10, "the peak was %ld KiB", peak_kib);
}

int main(int count, char **arguments) {
  (void)count;
  static const scene scenes[] = {
      {"reads-before-writing", reads_before_writing},
      {"uses-after-free", uses_after_free},
      {"overruns", overruns},
      {"reads-big-buffers", reads_big_buffers},
      {"frees-twice", frees_twice},
      {"frees-anything", frees_anything},
      {"churns", churns},
  };
  return play_scene(scenes, LENGTH(scenes), arguments);
}
