// After a running program limits its address space or its data, it must get most of the room it left itself,
// then NULL with ENOMEM, and have the room again after freeing, for malloc and for mmap.

#include <sys/mman.h>
#include <sys/resource.h>

#include "case.h"

enum { ROOM = 256 << 20 };

static void fill_and_free(size_t size) {
  void **list = NULL, **block = NULL;
  size_t got = 0;
  errno = 0;
  while ((block = malloc(size))) {
    *block = list;
    list = block;
    got += size;
    CHECK(got < 4UL * ROOM, "the limit does not hold for blocks of %zu bytes", size);
  }
  CHECK(errno == ENOMEM, "running out set errno to %d", errno);
  CHECK(got >= ROOM / 2, "only %zu of 256 MiB could be had in blocks of %zu bytes", got >> 20, size);
  for (; list; list = block) {
    block = *list;
    free(list);
  }
}

int main(int argc, char **argv) {
  if (argc == 1) {
    expect_success(start_self("VmSize:"), "a process under RLIMIT_AS");
    expect_success(start_self("VmData:"), "a process under RLIMIT_DATA");
    return 0;
  }
  churn();
  rlim_t limit = (rlim_t)status_field(argv[1]) * 1024 + ROOM;
  CHECK(setrlimit(strcmp(argv[1], "VmSize:") == 0 ? RLIMIT_AS : RLIMIT_DATA,
                  &(struct rlimit){limit, limit}) == 0,
        "setrlimit failed");
  size_t sizes[] = {5000, 40 << 20, 100000, 3 << 20};
  for (size_t i = 0; i < LENGTH(sizes); i++) fill_and_free(sizes[i]);
  void *mapping = mmap(NULL, ROOM / 2, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  CHECK(mapping != MAP_FAILED, "with everything freed, 128 of 256 MiB cannot be mapped");
  return 0;
}
