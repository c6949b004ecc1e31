// Modules as glibc's loader knows them, found with _dl_find_object, which takes no lock.

#include "os/loader.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <gnu/libc-version.h>
#include <link.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

#include "os/linux/syscall.h"
#include "os/probe.h"

extern void *__libc_stack_end;

enum { LINK_MAP_WORDS = 256 };  // more than the loader's record of a module has

static char program_path[OS_PATH_BYTES];
static size_t origin_word;  // where in that record the module's folder is; 0 if unknown

void os_loader_start(void) {
  // Without a loader of its own, the process was started as `ld.so PROGRAM` and /proc names ld.so.
  if (!getauxval(AT_BASE) ||
      SYSCALL(readlinkat, AT_FDCWD, "/proc/self/exe", program_path, sizeof program_path - 1) <= 0) {
    strncpy(program_path, (const char *)getauxval(AT_EXECFN), sizeof program_path - 1);
  }
}

// A module loaded by a relative path keeps that path, and the game may since have changed folder. The loader
// noted the real folder, but dlinfo, which tells it, also frees the game's pending dlerror. So find its
// place.
void os_loader_study(void *library) {
  static char origin[OS_PATH_BYTES];
  const char *const *words = NULL;
  if (dlinfo(library, RTLD_DI_LINKMAP, (void *)&words) || dlinfo(library, RTLD_DI_ORIGIN, origin)) return;
  size_t size = strlen(origin) + 1;
  for (size_t i = sizeof(struct link_map) / sizeof *words; i < LINK_MAP_WORDS && !origin_word; i++) {
    if (!os_readable((uintptr_t)&words[i])) return;
    uintptr_t text = (uintptr_t)words[i];
    if (os_readable(text) && os_readable(text + size - 1) && memcmp(words[i], origin, size) == 0) {
      origin_word = i;
    }
  }
}

bool os_module_at(uintptr_t address, os_module *module) {
  struct dl_find_object found;
  if (_dl_find_object((void *)address, &found) != 0) return false;
  *module = (os_module){found.dlfo_link_map, (uintptr_t)found.dlfo_map_start, (uintptr_t)found.dlfo_map_end,
                        found.dlfo_link_map->l_addr, found.dlfo_eh_frame};
  return true;
}

static bool is_program(const struct link_map *map) {
  return map == _r_debug.r_map;
}

void os_module_path(const os_module *module, char path[OS_PATH_BYTES]) {
  const struct link_map *map = module->handle;
  const char *name = is_program(map) ? program_path : map->l_name;
  const char *origin = origin_word ? ((const char *const *)module->handle)[origin_word] : NULL;
  path[0] = '\0';
  if (!is_program(map) && name[0] != '/' && origin && os_readable((uintptr_t)origin)) {
    strncat(path, origin, OS_PATH_BYTES - 2);
    strncat(path, "/", 2);
    name = basename(name);
  }
  strncat(path, name, OS_PATH_BYTES - 1 - strlen(path));
}

static const ElfW(Ehdr) * elf_header_at(uintptr_t address) {
  bool found = os_readable(address) && memcmp((const void *)address, ELFMAG, SELFMAG) == 0;
  return found ? (const ElfW(Ehdr) *)address : NULL;
}

static size_t program_headers(const os_module *module, const ElfW(Phdr) * *headers) {
  if (is_program(module->handle)) {
    *headers = (const ElfW(Phdr) *)getauxval(AT_PHDR);
    return getauxval(AT_PHNUM);
  }
  // A module with gaps is found a segment at a time.
  const ElfW(Ehdr) *file = elf_header_at(module->start);
  if (!file) file = elf_header_at(module->bias);
  if (!file) return 0;
  *headers = (const ElfW(Phdr) *)((uintptr_t)file + file->e_phoff);
  bool mapped = os_readable((uintptr_t)*headers) && os_readable((uintptr_t)(*headers + file->e_phnum) - 1);
  return mapped ? file->e_phnum : 0;
}

static size_t build_id_in(const ElfW(Phdr) * notes, uintptr_t bias, const uint8_t **build_id) {
  uintptr_t padding = notes->p_align == 8 ? 7 : 3;
  uintptr_t at = bias + notes->p_vaddr;
  uintptr_t end = at + notes->p_memsz;
  if (!os_readable(at) || !os_readable(end - 1)) return 0;
  while (at + sizeof(ElfW(Nhdr)) <= end) {
    const ElfW(Nhdr) *note = (const ElfW(Nhdr) *)at;
    uintptr_t content = (at + sizeof *note + note->n_namesz + padding) & ~padding;
    if (content <= at || content > end || note->n_descsz > end - content) return 0;
    if (note->n_type == NT_GNU_BUILD_ID && note->n_namesz == sizeof ELF_NOTE_GNU &&
        memcmp(note + 1, ELF_NOTE_GNU, sizeof ELF_NOTE_GNU) == 0) {
      *build_id = (const uint8_t *)content;
      return note->n_descsz;
    }
    at = (content + note->n_descsz + padding) & ~padding;
  }
  return 0;
}

size_t os_module_build_id(const os_module *module, const uint8_t **build_id) {
  const ElfW(Phdr) *headers = NULL;
  size_t count = program_headers(module, &headers);
  size_t size = 0;
  for (size_t i = 0; i < count && !size; i++) {
    if (headers[i].p_type == PT_NOTE) size = build_id_in(&headers[i], module->bias, build_id);
  }
  return size;
}

static os_module module_or_nothing(uintptr_t address) {
  os_module module = {0};
  os_module_at(address, &module);
  return module;
}

os_module os_program_module(void) {
  return module_or_nothing((uintptr_t)_r_debug.r_map->l_ld);
}

os_module os_loader_module(void) {
  return module_or_nothing(_r_debug.r_brk);
}

os_module os_libc_module(void) {
  return module_or_nothing((uintptr_t)gnu_get_libc_version());
}

static bool libc_has_started(void) {
  return environ || program_invocation_name[0];
}

bool os_loader_is_ready(void) {
  return libc_has_started() && _r_debug.r_state == RT_CONSISTENT;
}

// dlopen runs libc's constructors if they are still due, with the arguments and environment that those
// same constructors were to record: none. They only set variables, so they can run twice.
void os_start_libc(void) {
  const struct link_map *map = os_libc_module().handle;
  if (libc_has_started() || !map) return;
  void (*const *constructors)(int, char **, char **) = NULL;
  void (*first)(int, char **, char **) = NULL;  // an old glibc starts here
  size_t count = 0;
  for (const ElfW(Dyn) *entry = map->l_ld; entry->d_tag != DT_NULL; entry++) {
    if (entry->d_tag == DT_INIT) first = (void *)(map->l_addr + entry->d_un.d_ptr);
    if (entry->d_tag == DT_INIT_ARRAY) constructors = (void *)(map->l_addr + entry->d_un.d_ptr);
    if (entry->d_tag == DT_INIT_ARRAYSZ) count = entry->d_un.d_val / sizeof *constructors;
  }
  // The kernel leaves the number of arguments, the arguments and the environment at the end of the stack.
  int argc = (int)*(const intptr_t *)__libc_stack_end;
  char **argv = (char **)__libc_stack_end + 1;
  if (first) first(argc, argv, argv + argc + 1);
  for (size_t i = 0; constructors && i < count; i++) constructors[i](argc, argv, argv + argc + 1);
}

uintptr_t os_first_stack_end(void) {
  return (uintptr_t)__libc_stack_end;
}
