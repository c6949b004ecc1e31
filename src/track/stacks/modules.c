// The table of modules, which keeps those that were unloaded.

#include "track/stacks/modules.h"

#include <string.h>

#include "os/loader.h"
#include "track/stacks/storage.h"

enum { MOST_MODULES = 1 << 20 };

typedef struct module {
  stack_module shown;  // never changes, and is read without the lock
  const void *handle;  // NULL once unloaded
  uintptr_t witness;   // an address in it, to ask the loader about
  struct module *next_loaded;
  uint32_t index;
  uint32_t sites;
} module;

static stable_list modules = STABLE_LIST(module *, MOST_MODULES);
static module *loaded;
static uint32_t sites_outside_modules;

static module *module_at(uint32_t index) {
  return *(module **)list_at(&modules, index);
}

uint32_t stacks_module_count(void) {
  return list_count(&modules);
}

const stack_module *stacks_module(uint32_t index) {
  return &module_at(index)->shown;
}

uint32_t *modules_sites(uint32_t index) {
  return index == STACK_NO_MODULE ? &sites_outside_modules : &module_at(index)->sites;
}

static module *find_unloaded(const stack_module *wanted) {
  // Without a build id, nothing says that the file is still the same.
  if (wanted->build_id_size == 0) return NULL;
  for (uint32_t i = list_count(&modules); i-- > 0;) {
    module *known = module_at(i);
    if (!known->handle && known->shown.bias == wanted->bias &&
        known->shown.build_id_size == wanted->build_id_size &&
        memcmp(known->shown.build_id, wanted->build_id, wanted->build_id_size) == 0 &&
        strcmp(known->shown.path, wanted->path) == 0) {
      return known;
    }
  }
  return NULL;
}

static module *add(const stack_module *shown) {
  size_t path_size = strlen(shown->path) + 1;
  module *added = storage_take(sizeof *added + path_size + shown->build_id_size);
  if (!added) return NULL;
  char *copies = (char *)(added + 1);
  added->shown = *shown;
  added->shown.path = memcpy(copies, shown->path, path_size);
  if (shown->build_id)
    added->shown.build_id = memcpy(copies + path_size, shown->build_id, shown->build_id_size);
  return list_add(&modules, &added, &added->index) ? added : NULL;
}

static module *note_loaded(const os_module *found, uintptr_t witness) {
  char path[OS_PATH_BYTES];
  os_module_path(found, path);
  stack_module shown = {.path = path, .bias = found->bias};
  shown.build_id_size = os_module_build_id(found, &shown.build_id);
  module *entry = find_unloaded(&shown);
  if (!entry) entry = add(&shown);
  if (!entry) return NULL;
  entry->handle = found->handle;
  entry->witness = witness;
  entry->next_loaded = loaded;
  loaded = entry;
  return entry;
}

bool modules_find(uintptr_t address, uint32_t *index) {
  os_module found;
  *index = STACK_NO_MODULE;
  if (!os_module_at(address, &found)) return true;
  module *entry = loaded;
  while (entry && entry->handle != found.handle) entry = entry->next_loaded;
  if (!entry) entry = note_loaded(&found, address);
  if (entry) *index = entry->index;
  return entry;
}

void modules_review(void (*unloaded)(uint32_t index)) {
  for (module **link = &loaded; *link;) {
    module *entry = *link;
    os_module found;
    if (os_module_at(entry->witness, &found) && found.handle == entry->handle) {
      link = &entry->next_loaded;
      continue;
    }
    *link = entry->next_loaded;
    entry->handle = NULL;
    unloaded(entry->index);
  }
}
