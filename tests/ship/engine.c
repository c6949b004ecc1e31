// An engine's first use of the installed header. Prints 1 if malloc is poolhall's too.

#include <malloc.h>
#include <poolhall.h>
#include <stdio.h>

int main(void) {
  ph_arena *arena = ph_arena_create(&(ph_arena_desc){.name = "level"});
  if (!arena || !ph_arena_alloc(arena, 100, 16)) return 1;
  // glibc's blocks are all 8 or 4 bytes short of a multiple of 16.
  void *block = malloc(16);
  printf("%d\n", malloc_usable_size(block) == 16);
  free(block);
  return 0;
}
