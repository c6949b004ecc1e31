// The hidden `poolhall probe [LIB.so]`: succeeds if that library, or else glibc, serves this process's
// malloc.

#include <dlfcn.h>
#include <gnu/lib-names.h>
#include <malloc.h>
#include <stdio.h>

#include "cli/compare/stopwatch.h"
#include "cli/message.h"
#include "cli/subcommand.h"

// Symbols cannot tell, as a library may export malloc and pass each call on. glibc's own books can.
static bool glibc_serves_malloc(void) {
  enum { BLOCKS = 256, BLOCK_BYTES = 200 };
  struct mallinfo2 (*books)(void) = dlsym(dlopen(LIBC_SO, RTLD_LAZY | RTLD_NOLOAD), "mallinfo2");
  // An allocator that has rebound even libc's own symbols, as poolhall does, leaves glibc nothing to serve.
  Dl_info keeper;
  if (!dladdr((void *)books, &keeper) || !g_str_has_suffix(keeper.dli_fname, LIBC_SO)) return false;
  void *blocks[BLOCKS];
  struct mallinfo2 before = books();
  for (size_t index = 0; index < BLOCKS; index++) blocks[index] = g_malloc(BLOCK_BYTES);
  struct mallinfo2 after = books();
  for (size_t index = 0; index < BLOCKS; index++) g_free(blocks[index]);
  return after.uordblks + after.hblkhd > before.uordblks + before.hblkhd + BLOCKS * BLOCK_BYTES / 2;
}

static int probe(char **operands, char **settings) {
  (void)settings;
  const char *library = operands[0];
  if (!library) {
    if (!glibc_serves_malloc()) fail("another library has taken over malloc; remove it from LD_PRELOAD");
    return 0;
  }
  void *loaded = dlopen(library, RTLD_LAZY | RTLD_NOLOAD);
  if (!loaded) fail_with(PROBE_NOT_LOADED, "the loader could not preload %s", library);
  if (dlsym(loaded, "malloc") != dlsym(RTLD_DEFAULT, "malloc") || glibc_serves_malloc())
    fail("%s does not take over malloc, so timing it would time another allocator", library);
  return 0;
}

const subcommand probe_subcommand = {.name = "probe", .main = probe};
