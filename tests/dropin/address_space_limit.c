// Started with 512 MiB of address space, a program must get at least half of it, then NULL rather than a
// crash, and get the space back for one large block after freeing. Sandboxes set such limits, and 32-bit
// games live inside one.

#include <sys/resource.h>

#include "case.h"

int main(int argc, char **argv) {
  if (argc == 1) {
    CHECK(setrlimit(RLIMIT_AS, &(struct rlimit){512 << 20, 512 << 20}) == 0, "setrlimit failed");
    execl("/proc/self/exe", argv[0], "limited", (char *)NULL);
    CHECK(0, "exec failed");
  }
  void **list = NULL, **p;
  size_t got = 0;
  while ((p = malloc(60000))) {
    *p = list;
    list = p;
    got += 60000;
  }
  CHECK(got >= 256 << 20, "only %zu MiB could be allocated", got >> 20);
  while (list) {
    p = *list;
    free(list);
    list = p;
  }
  CHECK((p = malloc(200 << 20)), "no block of 200 MiB after freeing %zu MiB", got >> 20);
  free(p);
  return 0;
}
