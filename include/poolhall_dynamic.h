// poolhall.h for a program that does not link poolhall: each call is found when it is first made. Include
// this in place of poolhall.h, and before poolhall.hpp. With glibc before 2.34, link with -ldl.
//
// Unless poolhall is preloaded, ph_available() is false, every create call gives NULL, and the other calls
// do as they do for NULL. Weak symbols would not serve: in a program that is not position-independent, the
// linker settles them as null.

#ifndef POOLHALL_DYNAMIC_H
#define POOLHALL_DYNAMIC_H

#ifdef POOLHALL_H
#error "include poolhall_dynamic.h before poolhall.h and poolhall.hpp"
#endif

#include <dlfcn.h>

#define PH_API static __attribute__((unused))
#include "poolhall.h"

// The rest is C, also when C++ includes it.
#ifdef __cplusplus
#pragma GCC system_header
extern "C" {
#endif

// `known` holds its own address once the name has been found missing.
static inline void *ph_look_up_(void **known, const char *name) {
  void *found = __atomic_load_n(known, __ATOMIC_RELAXED);
  if (!found) {
    void *program = dlopen(NULL, RTLD_LAZY);
    found = program ? dlsym(program, name) : NULL;
    if (program) dlclose(program);
    if (!found) (void)dlerror();
    __atomic_store_n(known, found ? found : (void *)known, __ATOMIC_RELAXED);
  }
  return found == (void *)known ? NULL : found;
}

static inline bool ph_available(void) {
  static void *known;
  return ph_look_up_(&known, "ph_pool_create_") != NULL;
}

#define PH_FIND_(name)                      \
  static void *known;                       \
  void *found = ph_look_up_(&known, #name); \
  __typeof__(&(name)) call = NULL;          \
  __builtin_memcpy(&call, &found, sizeof call)

#define PH_GIVES_(type, name, parameters, arguments, otherwise) \
  PH_API type name parameters {                                 \
    PH_FIND_(name);                                             \
    return call ? call arguments : (otherwise);                 \
  }

#define PH_DOES_(name, parameters, arguments) \
  PH_API void name parameters {               \
    PH_FIND_(name);                           \
    if (call) call arguments;                 \
  }

static inline ph_mark ph_no_mark_(void) {
  ph_mark none = {NULL, 0};
  return none;
}

// clang-format off
PH_GIVES_(const char *, ph_status_text, (ph_status status), (status), "poolhall is not loaded")

PH_GIVES_(ph_pool *, ph_pool_create_, (const ph_pool_desc *desc, size_t size), (desc, size), NULL)
PH_GIVES_(void *, ph_pool_alloc_, (ph_pool *pool), (pool), NULL)
PH_GIVES_(ph_status, ph_pool_free_, (ph_pool *pool, void *slot), (pool, slot), PH_NULL)
PH_GIVES_(bool, ph_pool_offer_, (ph_pool *pool, void *block), (pool, block), false)
PH_GIVES_(bool, ph_pool_fits, (const ph_pool *pool, size_t size, size_t align), (pool, size, align), false)
PH_GIVES_(size_t, ph_pool_visit, (ph_pool *pool, void (*visit)(void *, void *), void *context),
          (pool, visit, context), 0)
PH_DOES_(ph_pool_reset, (ph_pool *pool), (pool))
PH_GIVES_(size_t, ph_pool_trim, (ph_pool *pool), (pool), 0)
PH_GIVES_(size_t, ph_pool_destroy, (ph_pool *pool), (pool), 0)
PH_GIVES_(ph_handle, ph_pool_handle, (ph_pool *pool, const void *slot), (pool, slot), 0)
PH_GIVES_(void *, ph_pool_resolve, (ph_pool *pool, ph_handle handle), (pool, handle), NULL)

PH_GIVES_(ph_arena *, ph_arena_create_, (const ph_arena_desc *desc, size_t size), (desc, size), NULL)
PH_GIVES_(void *, ph_arena_alloc_, (ph_arena *arena, size_t size, size_t align), (arena, size, align), NULL)
PH_GIVES_(void *, ph_arena_resize, (ph_arena *arena, void *block, size_t old_size, size_t size, size_t align),
          (arena, block, old_size, size, align), NULL)
PH_GIVES_(ph_status, ph_arena_defer, (ph_arena *arena, void (*clean_up)(void *), void *data),
          (arena, clean_up, data), PH_NULL)
PH_GIVES_(ph_mark, ph_arena_mark, (ph_arena *arena), (arena), ph_no_mark_())
PH_GIVES_(ph_status, ph_arena_rewind, (ph_mark mark), (mark), PH_NULL)
PH_DOES_(ph_arena_reset, (ph_arena *arena), (arena))
PH_GIVES_(size_t, ph_arena_trim, (ph_arena *arena), (arena), 0)
PH_DOES_(ph_arena_destroy, (ph_arena *arena), (arena))
PH_GIVES_(ph_mark, ph_scratch, (const ph_arena *avoid), (avoid), ph_no_mark_())

PH_GIVES_(ph_frame *, ph_frame_create_, (const ph_frame_desc *desc, size_t size), (desc, size), NULL)
PH_GIVES_(void *, ph_frame_alloc_, (ph_frame *frame, size_t size, size_t align), (frame, size, align), NULL)
PH_DOES_(ph_frame_next, (ph_frame *frame), (frame))
PH_DOES_(ph_frame_destroy, (ph_frame *frame), (frame))
PH_DOES_(ph_frame_mark, (void), ())

PH_GIVES_(ph_ring *, ph_ring_create_, (const ph_ring_desc *desc, size_t size), (desc, size), NULL)
PH_GIVES_(void *, ph_ring_alloc, (ph_ring *ring, size_t size, size_t align), (ring, size, align), NULL)
PH_GIVES_(ph_status, ph_ring_free, (ph_ring *ring, void *block), (ring, block), PH_NULL)
PH_DOES_(ph_ring_destroy, (ph_ring *ring), (ring))

PH_GIVES_(ph_tag *, ph_tag_create_, (const ph_tag_desc *desc, size_t size), (desc, size), NULL)
PH_GIVES_(void *, ph_tag_alloc, (ph_tag *tag, size_t size, size_t align), (tag, size, align), NULL)
PH_GIVES_(ph_status, ph_tag_free, (void *block), (block), PH_NULL)
PH_GIVES_(ph_tag *, ph_tag_use, (ph_tag *tag), (tag), NULL)

PH_DOES_(ph_trim, (void), ())
PH_GIVES_(ph_status, ph_set_budget, (size_t bytes), (bytes), PH_NO_MEMORY)
PH_DOES_(ph_set_handler, (ph_handler *handler, void *context), (handler, context))

PH_DOES_(ph_get_stats_, (const void *source, ph_stats *stats, size_t size), (source, stats, size))
PH_GIVES_(size_t, ph_list_stats_, (ph_stats *list, size_t count, size_t size), (list, count, size), 0)
PH_DOES_(ph_print_stats, (FILE *stream), (stream))

PH_GIVES_(ph_checkpoint *, ph_checkpoint_create, (void), (), NULL)
PH_GIVES_(size_t, ph_checkpoint_visit, (const ph_checkpoint *checkpoint, ph_block_visitor *visit, void *context),
          (checkpoint, visit, context), 0)
PH_DOES_(ph_checkpoint_destroy, (ph_checkpoint *checkpoint), (checkpoint))
// clang-format on

#ifdef __cplusplus
}
#endif

#endif
