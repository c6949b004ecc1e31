// A list of dyld's images that can be read without its lock. dyld changes it, one thread at a time.

#include "os/loader.h"

#include <crt_externs.h>
#include <dlfcn.h>
#include <mach-o/dyld.h>
#include <pthread.h>
#include <string.h>

#include "os/darwin/darwin.h"
#include "os/darwin/macho.h"
#include "os/machine.h"

// dladdr tells the same, but searches the symbols too, of each of a thousand images.
const char *dyld_image_path_containing_address(const void *address);

enum { IMAGE_LIMIT = 1 << 14 };

typedef struct {
  _Atomic uintptr_t start;  // of its header; 0 while the entry is free
  uintptr_t end, slide;
  const char *path;
  const uint8_t *uuid;
  bool is_permanent;
} image;

static image images[IMAGE_LIMIT];
static _Atomic size_t image_count;
static bool started;

static void add(const void *header, const char *path) {
  macho_image read;
  size_t count = load_relaxed(&image_count);
  image *entry = images;
  while (entry < images + count && load_relaxed(&entry->start)) entry++;
  if (entry == images + IMAGE_LIMIT || !macho_read(header, SIZE_MAX, &read)) return;
  entry->slide = (uintptr_t)header - read.start;
  // In the shared cache, other images lie between one's code and its data.
  entry->end = (read.in_shared_cache ? read.code_end : read.end) + entry->slide;
  entry->path = path ? path : "";
  entry->uuid = read.uuid;
  entry->is_permanent = !started || read.in_shared_cache;
  // Pairs with the acquire in image_at.
  atomic_store_explicit(&entry->start, (uintptr_t)header, memory_order_release);
  if (entry == images + count) store_relaxed(&image_count, count + 1);
}

static image *image_at(uintptr_t address) {
  for (image *entry = images; entry < images + load_relaxed(&image_count); entry++) {
    uintptr_t start = atomic_load_explicit(&entry->start, memory_order_acquire);
    if (start && start <= address && address < entry->end) return entry;
  }
  return NULL;
}

// dyld tells of every image but its own.
static void on_load(const struct mach_header *header, intptr_t slide) {
  (void)slide;
  Dl_info dyld;
  void *caller = (void *)os_code_address((uintptr_t)__builtin_return_address(0));
  if (!load_relaxed(&image_count) && dladdr(caller, &dyld)) add(dyld.dli_fbase, dyld.dli_fname);
  if (!image_at((uintptr_t)header)) add(header, dyld_image_path_containing_address(header));
}

static void on_unload(const struct mach_header *header, intptr_t slide) {
  (void)slide;
  image *entry = image_at((uintptr_t)header);
  if (entry) store_relaxed(&entry->start, 0);
}

void os_loader_start(void) {
  _dyld_register_func_for_add_image(on_load);
  _dyld_register_func_for_remove_image(on_unload);
  started = true;
}

static os_module module_of(const image *entry) {
  return entry ? (os_module){entry, load_relaxed(&entry->start), entry->end, entry->slide, NULL}
               : (os_module){0};
}

bool os_module_at(uintptr_t address, os_module *module) {
  *module = module_of(image_at(address));
  return module->handle;
}

bool darwin_module_is_permanent(uintptr_t address) {
  const image *entry = image_at(address);
  return entry && entry->is_permanent;
}

void os_module_path(const os_module *module, char path[OS_PATH_BYTES]) {
  strlcpy(path, ((const image *)module->handle)->path, OS_PATH_BYTES);
}

size_t os_module_build_id(const os_module *module, const uint8_t **build_id) {
  *build_id = ((const image *)module->handle)->uuid;
  return *build_id ? MACHO_UUID_BYTES : 0;
}

os_module os_program_module(void) {
  return module_of(image_at((uintptr_t)_NSGetMachExecuteHeader()));
}

os_module os_loader_module(void) {
  return module_of(images);
}

// The part of libSystem in which every thread but the first begins.
os_module os_libc_module(void) {
  return module_of(image_at((uintptr_t)pthread_self));
}

// The library starts after libSystem.
bool os_loader_is_ready(void) {
  return true;
}

uintptr_t os_first_stack_end(void) {
  return (uintptr_t)*_NSGetArgv();
}
