// Six planted misuses, chosen by the argument. Each is one error on one block from make_block.

#include "check/frames.h"

static void *volatile kept[100];

FRAME void write_past(char *block, size_t size) {
  block[size] = 'x';
}

FRAME void write_stale(char *block) {
  block[40] = 'x';
}

FRAME int read_stale(const volatile char *block) {
  return block[40];
}

static void free_twice(size_t kept_between) {
  char *block = make_block(32);
  first_free(block);
  for (size_t i = 0; i < kept_between; i++) kept[i] = malloc(32);
  second_free(block);
}

static void overrun(size_t size) {
  char *block = make_block(size);
  write_past(block, size);
  first_free(block);
}

static char *stale_block(void) {
  char *block = make_block(64);
  first_free(block);
  return block;
}

int main(int count, char **arguments) {
  const char *name = count > 1 ? arguments[1] : "";
  if (strcmp(name, "double") == 0) {
    free_twice(0);
  } else if (strcmp(name, "late") == 0) {
    free_twice(LENGTH(kept));
  } else if (strcmp(name, "over") == 0) {
    overrun(13);
  } else if (strcmp(name, "over32") == 0) {
    overrun(32);
  } else if (strcmp(name, "uaf") == 0) {
    write_stale(stale_block());
    first_free(make_block(64));
  } else if (strcmp(name, "read") == 0) {
    kept[0] = (void *)(size_t)read_stale(stale_block());
  } else {
    FAIL("no such misuse");
  }
}
