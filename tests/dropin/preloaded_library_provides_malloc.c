// When LD_PRELOAD is set, malloc and free must resolve to a library named in it. The loader ignores a missing
// or wrong-class library, and some packaged allocators export no malloc at all; the program then runs on
// glibc and nobody notices.

#include <dlfcn.h>

#include "case.h"

int main(void) {
  const char *preload = getenv("LD_PRELOAD");
  if (!preload || !*preload) return 0;
  const char *names[] = {"malloc", "calloc", "realloc", "free"};
  for (int i = 0; i < 4; i++) {
    Dl_info info;
    CHECK(dladdr(dlsym(RTLD_DEFAULT, names[i]), &info), "%s is in no loaded object", names[i]);
    CHECK(strstr(preload, basename(info.dli_fname)), "%s comes from %s, not from the preloaded library",
          names[i], basename(info.dli_fname));
  }
  return 0;
}
