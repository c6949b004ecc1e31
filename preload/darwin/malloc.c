// The calls that allocate and free, with libmalloc's behaviour at the edges. dyld sends them here before
// libSystem has finished starting, so until this library's constructor they go on to libmalloc.

#include <dlfcn.h>
#include <mach-o/dyld.h>
#include <stdlib.h>

#include "../serve.h"
#include "heap/tool.h"
#include "os/message.h"
#include "os/system.h"
#include "track/stacks/stacks.h"
#include "zone.h"

static bool serving;  // written once, by the constructor

FAST_PATH void *served_malloc(size_t size) {
  return likely(serving) ? allocate(size) : malloc(size);
}

FAST_PATH void *served_calloc(size_t count, size_t size) {
  return likely(serving) ? allocate_zeroed(count, size) : calloc(count, size);
}

FAST_PATH void served_free(void *block) {
  return likely(serving) ? deallocate(block) : free(block);
}

// A block of another zone stays in it. A size of 0 gives the smallest block.
FAST_PATH void *served_realloc(void *block, size_t size) {
  if (unlikely(!serving || (block && !page_map_class(block) && !heap_owns(block) && os_libc_owns(block))))
    return realloc(block, size);
  return reallocate(block, size || !block ? size : 1);
}

// 0 means that the block is not ours, so a tracked block of no bytes claims one.
size_t served_size(const void *block) {
  return serving && heap_owns(block) ? max_size(usable_size_of((void *)block), 1) : 0;
}

// A tracked block has only the bytes that were asked for.
size_t served_good_size(size_t size) {
  return tracking ? size : max_size(size, round_up(size, MIN_ALIGNMENT));
}

NOINLINE void *served_memalign(size_t alignment, size_t size) {
  return allocate_aligned(size, alignment);
}

static size_t wrapped_malloc_size(const void *block) {
  size_t size = served_size(block);
  return size ? size : malloc_size(block);
}

static size_t wrapped_good_size(size_t size) {
  return serving ? served_good_size(size) : malloc_good_size(size);
}

static int wrapped_posix_memalign(void **result, size_t alignment, size_t size) {
  return serving ? allocate_aligned_into(result, alignment, size) : posix_memalign(result, alignment, size);
}

// libmalloc is left to refuse what it refuses.
static void *wrapped_aligned_alloc(size_t alignment, size_t size) {
  bool is_valid = alignment >= sizeof(void *) && !(alignment & (alignment - 1)) && size % alignment == 0;
  return serving && is_valid ? served_memalign(alignment, size) : aligned_alloc(alignment, size);
}

static void *wrapped_valloc(size_t size) {
  return serving ? served_memalign(os_page_size(), size) : valloc(size);
}

// Programs, and Core Foundation, take a block from malloc to be in the default zone.
static void wrapped_zone_free(malloc_zone_t *zone, void *block) {
  return served_size(block) ? served_free(block) : malloc_zone_free(zone, block);
}

static void *wrapped_zone_realloc(malloc_zone_t *zone, void *block, size_t size) {
  return served_size(block) ? served_realloc(block, size) : malloc_zone_realloc(zone, block, size);
}

// Newer compilers call a twin of each function, with a further argument that describes the type. libmalloc
// stops passing those calls on as soon as one twin is wrapped.
#define WRAP_WITH_TWIN(name, twin, function)             \
  void twin##_twin(void) __asm__("_malloc_type_" #twin); \
  OS_WRAP(twin##_twin, function);                        \
  OS_WRAP(name, function)

WRAP_WITH_TWIN(malloc, malloc, served_malloc);
WRAP_WITH_TWIN(calloc, calloc, served_calloc);
WRAP_WITH_TWIN(free, free, served_free);
WRAP_WITH_TWIN(realloc, realloc, served_realloc);
WRAP_WITH_TWIN(posix_memalign, posix_memalign, wrapped_posix_memalign);
WRAP_WITH_TWIN(aligned_alloc, aligned_alloc, wrapped_aligned_alloc);
WRAP_WITH_TWIN(valloc, valloc, wrapped_valloc);
WRAP_WITH_TWIN(malloc_zone_free, zone_free, wrapped_zone_free);
WRAP_WITH_TWIN(malloc_zone_realloc, zone_realloc, wrapped_zone_realloc);
OS_WRAP(malloc_size, wrapped_malloc_size);
OS_WRAP(malloc_good_size, wrapped_good_size);

static void after_unload(const struct mach_header *header, intptr_t slide) {
  (void)header, (void)slide;
  stacks_after_dlclose();
}

// dyld interposes only at launch, and only where the system allows. The engine's allocators work regardless,
// and since libmalloc will go on calling the zone, the library must never be unloaded.
static void stay_without_interposing(void) {
  Dl_info self;
  if (dladdr(&serving, &self)) dlopen(self.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
  if (tracking || options.stats)
    complain("dyld has not let poolhall replace malloc, so there is no report at exit");
}

// start.c's constructor may run before this one or after it.
__attribute__((constructor)) static void take_over(void) {
  ensure_started();
  if (tracking) {
    stacks_load_unwinder();
    _dyld_register_func_for_remove_image(after_unload);
  }
  if (dlsym(RTLD_DEFAULT, "malloc") == (void *)malloc) stay_without_interposing();
  zone_register();
  serving = true;
}
