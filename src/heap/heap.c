#include "heap/heap.h"

#include <string.h>

#include "heap/background.h"
#include "heap/big_block.h"
#include "heap/mapping.h"
#include "heap/page_heap.h"
#include "heap/page_supply.h"
#include "heap/slow_call.h"
#include "heap/tenant.h"
#include "heap/upkeep.h"
#include "os/message.h"

// Sums of a size, an alignment and some rounding stay clear of overflow.
#define REQUEST_BYTES_MAX ((size_t)PTRDIFF_MAX - 64 * MIB)

enum { FORGIVING_PADDING = 16 };

static _Atomic size_t unreported_budget;  // 0 without a budget, or once it has been blamed

static void keep_to_budget(size_t bytes) {
  store_relaxed(&unreported_budget, bytes);
  background_forbid();
}

void heap_start(const option_values *options, bool diverted) {
  size_classes_start(options->forgive ? FORGIVING_PADDING : 0);
  if (options->stats) class_pool_record_peaks();
  if (options->background == BACKGROUND_OFF) background_forbid();
  size_t ahead = options->budget ? options->budget : options->prewarm;
  if (ahead > REQUEST_BYTES_MAX || (ahead && !page_supply_prewarm(ahead, options->budget))) {
    complain("the system has no %zu MiB for the %s; going on without", ahead / MIB,
             options->budget ? "budget" : "prewarm");
  } else if (ahead) {
    upkeep_set_floor(ahead);
    if (options->budget) keep_to_budget(options->budget);
  }
  slow_calls_start(diverted);
}

bool heap_set_budget(size_t bytes) {
  if (bytes > REQUEST_BYTES_MAX || page_supply_is_fixed()) return false;
  bool had_background = background_stop();
  heap_trim();
  thread_cache *cache = slow_call_begin();
  page_survey heap = page_heap_survey(false);
  size_t held = heap.used + heap.warm + mapping_get_totals().bytes;
  bool fixed = bytes > held && page_supply_prewarm(bytes - held, true);
  slow_call_end(cache);
  if (fixed) keep_to_budget(bytes);
  if (had_background) background_start();
  return fixed;
}

// What a request asks for beyond a plain block.
typedef enum { PLAIN, ZEROED, GROWING } request_manner;

typedef struct {
  size_t bytes;  // with the padding, and at least 1
  size_t alignment;
  request_manner manner;
  size_t dirty_bytes;  // an answer: how many at the start of the block may not be zero
} request;

static bool is_small(size_t bytes, size_t alignment) {
  return bytes <= SMALL_SIZE_MAX && alignment <= PAGE_BYTES;
}

// Spans start on a page, and a size that is a multiple of the alignment has a class that is one too.
static size_class class_for(size_t bytes, size_t alignment) {
  return class_of_bytes(round_up(bytes, alignment));
}

static void *try_request(thread_cache *cache, request *wanted) {
  if (is_small(wanted->bytes, wanted->alignment)) {
    size_class cls = class_for(wanted->bytes, wanted->alignment);
    void *block = thread_cache_pop(cache, cls);
    return block ? block : thread_cache_refill(cache, cls);
  }
  run *block = wanted->alignment <= PAGE_BYTES ? run_cache_take(&cache->runs, wanted->bytes) : NULL;
  if (!block && wanted->manner == GROWING) block = big_block_create_growing(wanted->bytes);
  if (!block) block = big_block_create(wanted->bytes, wanted->alignment, wanted->manner == ZEROED);
  if (!block) return NULL;
  block->may_be_guarded = wanted->alignment >= PAGE_BYTES && block->size >= GUARDED_BYTES_MIN;
  wanted->dirty_bytes = block->size - block->zero_tail;
  return block->base;
}

COLD static void *retry_request(thread_cache *cache, request *wanted) {
  thread_cache_drain(cache);
  upkeep_make_room(wanted->bytes);
  void *block = try_request(cache, wanted);
  size_t budget = block ? 0 : atomic_exchange_explicit(&unreported_budget, 0, memory_order_relaxed);
  if (budget)
    complain("no room for %zu bytes in the budget of %zu KiB, so malloc gives NULL; raise --budget",
             wanted->bytes, budget / KIB);
  return block;
}

static void *serve(request *wanted) {
  if (unlikely(this_thread.busy)) return os_libc_alloc(wanted->bytes, wanted->alignment);
  thread_cache *cache = slow_call_begin();
  void *block = likely(cache) ? try_request(cache, wanted) : NULL;
  if (unlikely(!block && cache)) block = retry_request(cache, wanted);
  slow_call_end(cache);
  return block;
}

ALWAYS_INLINE void *allocate(size_t size, size_t alignment, request_manner manner) {
  if (unlikely(size > REQUEST_BYTES_MAX || alignment > REQUEST_BYTES_MAX - size)) return NULL;
  request wanted = {max_size(size + classes.padding, 1), alignment, manner, size};
  void *block = NULL;
  if (is_small(wanted.bytes, alignment))
    block = thread_cache_pop(this_thread.cache, class_for(wanted.bytes, alignment));
  if (!block) block = serve(&wanted);
  return manner == ZEROED && block ? memset(block, 0, min_size(wanted.dirty_bytes, size)) : block;
}

void *heap_alloc(size_t size) {
  return allocate(size, MIN_ALIGNMENT, PLAIN);
}

void *heap_alloc_zeroed(size_t size) {
  return allocate(size, MIN_ALIGNMENT, ZEROED);
}

void *heap_alloc_aligned(size_t size, size_t alignment) {
  return allocate(size, max_size(alignment, MIN_ALIGNMENT), PLAIN);
}

// These two take a pointer that is none of the heap's blocks.
static void free_stranger(void *block) {
  const heap_tenant *tenant = load_relaxed(&heap_current_tenant);
  if (!tenant || !tenant->free(block)) os_libc_free(block);
}

static size_t usable_size_of_stranger(void *block) {
  const heap_tenant *tenant = load_relaxed(&heap_current_tenant);
  size_t usable = tenant ? tenant->usable_size(block) : 0;
  return usable ? usable : os_libc_usable_size(block);
}

void heap_free(void *block) {
  size_class cls = page_map_class(block);
  if (thread_cache_push(this_thread.cache, cls, block)) return;
  if (unlikely(this_thread.busy)) {
    // The interrupted call may hold any lock, so a signal handler can free only what glibc gave it.
    if (!cls && (uintptr_t)block % PAGE_BYTES) os_libc_free(block);
    return;
  }
  thread_cache *cache = slow_call_begin();
  run *big = cls ? NULL : big_block_find(block);
  if (big) {
    big_block_destroy(big, cache ? &cache->runs : NULL);
  } else if (cls && unlikely(!cache)) {
    class_pool_give(cls, &block, 1);
  } else if (cls && !thread_cache_push(cache, cls, block)) {
    thread_cache_flush(cache, cls, block);
  }
  slow_call_end(cache);
  if (unlikely(!cls && !big)) free_stranger(block);
}

// Resizes a block that has no class without copying it, if `size` is positive and that can be done.
// Gives its address then, and otherwise NULL and its usable size.
static void *resize_unclassed(void *block, size_t size, size_t *usable) {
  bool was_busy = this_thread.busy;
  thread_cache *cache = was_busy ? NULL : slow_call_begin();
  run *big = big_block_find(block);
  size_t bytes = size + classes.padding;
  // A run holds a small size wastefully, unless it is on its way through.
  bool resized = big && !was_busy && size && (bytes > SMALL_SIZE_MAX / 2 || classes.padding) &&
                 big_block_resize(big, bytes);
  if (!was_busy) slow_call_end(cache);
  if (resized) return big->base;
  *usable = big ? big_block_usable(big) - classes.padding : usable_size_of_stranger(block);
  return NULL;
}

size_t heap_usable_size(void *block) {
  size_class cls = page_map_class(block);
  size_t usable = classes.usable[cls];
  if (!cls) resize_unclassed(block, 0, &usable);
  return usable;
}

void *heap_resize(void *block, size_t size) {
  if (unlikely(size > REQUEST_BYTES_MAX)) return NULL;
  size_class cls = page_map_class(block);
  size_t usable = classes.usable[cls];
  if (cls ? heap_size_suits(size, usable) : big_block_suits(block, size + classes.padding)) return block;
  void *resized = cls ? NULL : resize_unclassed(block, size, &usable);
  if (resized) return resized;

  size_t roomy = usable <= SMALL_SIZE_MAX ? heap_grown_size(size, usable) : size;
  resized = size > usable && size / 2 <= usable ? allocate(roomy, MIN_ALIGNMENT, GROWING) : heap_alloc(size);
  // Shrinking never fails.
  if (!resized) return size <= usable ? block : NULL;
  memcpy(resized, block, min_size(size, usable));
  heap_free(block);
  return resized;
}

bool heap_trim(void) {
  if (this_thread.busy) return false;
  thread_cache *cache = slow_call_begin();
  if (cache) thread_cache_drain(cache);
  bool any = upkeep_trim();
  slow_call_end(cache);
  return any;
}
