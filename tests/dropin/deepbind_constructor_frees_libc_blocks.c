// The constructor of a plug-in loaded with RTLD_DEEPBIND must be able to free what libc allocates for it. It
// runs inside dlopen, before any wrapper can rebind the plug-in's symbols.
//
// flags: -Wl,-z,lazy

#include <dlfcn.h>

#include "case.h"

#ifdef PLUGIN

int rounds;
static void (*volatile release)(void *) = free;

__attribute__((constructor, destructor)) static void use_libc_blocks(void) {
  char *text = NULL;
  CHECK(asprintf(&text, "%s", "kept") == 4, "asprintf failed");
  text = realloc(text, 5000);
  CHECK(text && strcmp(text, "kept") == 0, "realloc lost libc's block");
  free(text);
  release(realpath("/", NULL));
  rounds++;
}

#else

int main(void) {
  for (int i = 0; i < 6; i++) {
    int flags = (i % 2 ? RTLD_NOW : RTLD_LAZY) | RTLD_DEEPBIND;
    void *plugin = i < 4 ? dlopen("./plugin.so", flags) : dlmopen(LM_ID_BASE, "./plugin.so", flags);
    CHECK(plugin, "%s", dlerror());
    CHECK(*(int *)dlsym(plugin, "rounds") == 1, "the constructor did not run once");
    dlclose(plugin);
  }
  return 0;
}

#endif
