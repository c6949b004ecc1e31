// Searches the list that the loader keeps for debuggers. dl_iterate_phdr would take a lock whose holder may
// be waiting for malloc, so this takes none, and trusts no entry: another thread may be freeing it.

#include "os/glibc/find_object.h"

#include <link.h>
#include <string.h>
#include <sys/auxv.h>

#include "os/os.h"
#include "os/probe.h"

// The module that starts nearest below the address. False if the list changed on the way.
static bool find_nearest(uintptr_t address, struct link_map **nearest) {
  *nearest = _r_debug.r_map;
  for (struct link_map *previous = *nearest, *map; (map = previous->l_next); previous = map) {
    if (!os_readable((uintptr_t)map) || !os_readable((uintptr_t)(map + 1) - 1) || map->l_prev != previous) {
      return false;
    }
    if (map->l_addr <= address && (map->l_addr > (*nearest)->l_addr || (*nearest)->l_addr > address)) {
      *nearest = map;
    }
  }
  return true;
}

// A library's headers are at its load address.
static size_t headers_of(const struct link_map *map, const ElfW(Phdr) * *headers) {
  if (map == _r_debug.r_map) {
    *headers = (const ElfW(Phdr) *)getauxval(AT_PHDR);
    return getauxval(AT_PHNUM);
  }
  const ElfW(Ehdr) *file = (const ElfW(Ehdr) *)map->l_addr;
  if (!os_word_is_set((const uint32_t *)file) || memcmp(file, ELFMAG, SELFMAG) != 0) return 0;
  *headers = (const ElfW(Phdr) *)(map->l_addr + file->e_phoff);
  return os_readable((uintptr_t)(*headers + file->e_phnum) - 1) ? file->e_phnum : 0;
}

int find_object_in_list(void *address, struct dl_find_object *result) {
  enum { MOST_TRIES = 100 };
  struct link_map *map = NULL;
  for (int tries = 1; !find_nearest((uintptr_t)address, &map); tries++) {
    if (tries == MOST_TRIES) return -1;
  }
  const ElfW(Phdr) *headers = NULL;
  size_t count = headers_of(map, &headers);
  uintptr_t start = UINTPTR_MAX;
  uintptr_t end = 0;
  *result = (struct dl_find_object){.dlfo_link_map = map};
  for (size_t index = 0; index < count; index++) {
    uintptr_t at = map->l_addr + headers[index].p_vaddr;
    if (headers[index].p_type == PT_GNU_EH_FRAME) result->dlfo_eh_frame = (void *)at;
    if (headers[index].p_type != PT_LOAD) continue;
    start = min_size(start, at);
    end = max_size(end, at + headers[index].p_memsz);
  }
  result->dlfo_map_start = (void *)start;
  result->dlfo_map_end = (void *)end;
  return start <= (uintptr_t)address && (uintptr_t)address < end ? 0 : -1;
}
