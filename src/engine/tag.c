#include "engine/tag.h"

#include <string.h>

#include "engine/chunk.h"
#include "engine/events.h"
#include "engine/seat.h"
#include "heap/page_supply.h"
#include "heap/slow_call.h"
#include "heap/tenant.h"

_Thread_local ph_tag *scoped_tag;

bool tag_charge(ph_tag *tag, size_t bytes) {
  size_t before = load_relaxed(&tag->in_use);
  do {
    if (bytes > tag->hard_budget - before) return false;
  } while (!atomic_compare_exchange_weak_explicit(&tag->in_use, &before, before + bytes, memory_order_relaxed,
                                                  memory_order_relaxed));
  raise_peak(&tag->peak, before + bytes);
  if (unlikely(before + bytes > tag->soft_budget) && before <= tag->soft_budget)
    store_relaxed(&tag->crossed, true);
  return true;
}

void tag_refund(ph_tag *tag, size_t bytes) {
  atomic_fetch_sub_explicit(&tag->in_use, bytes, memory_order_relaxed);
}

void tag_announce(ph_tag *tag) {
  if (atomic_exchange_explicit(&tag->crossed, false, memory_order_relaxed))
    event_over_budget(&tag->base, load_relaxed(&tag->in_use));
}

// --- Small blocks lie in the heap's spans, and pass through a cache for each seat.

// Call within a slow call. NULL without a seat or memory.
static thread_cache *cache_in_seat(ph_tag *tag, size_t number) {
  if (number && !tag->caches[number]) tag->caches[number] = thread_cache_create(&tag->pools, 0);
  return tag->caches[number];
}

static void *take_small(ph_tag *tag, size_class cls) {
  size_t number = seat_number();
  void *block = tag->caches[number] ? thread_cache_pop(tag->caches[number], cls) : NULL;
  if (likely(block)) return block;
  thread_cache *untagged = slow_call_begin();
  thread_cache *cache = cache_in_seat(tag, number);
  if (cache) block = thread_cache_refill(cache, cls);
  if (!block) class_pool_take(&tag->pools, cls, &block, 1);
  slow_call_end(untagged);
  return block;
}

static void give_small(ph_tag *tag, size_class cls, void *block) {
  size_t number = seat_number();
  if (likely(tag->caches[number] && thread_cache_push(tag->caches[number], cls, block))) return;
  thread_cache *untagged = slow_call_begin();
  thread_cache *cache = cache_in_seat(tag, number);
  if (cache) {
    thread_cache_flush(cache, cls, block);
  } else {
    class_pool_give(cls, &block, 1);
  }
  slow_call_end(untagged);
}

// --- A big block is a chunk.

static void *take_big(ph_tag *tag, size_t size, size_t align, bool zeroed) {
  chunk *taken = own_alloc(1, sizeof *taken);
  if (!taken || !chunk_take(taken, &tag->base, size, align, false)) {
    own_free(taken);
    return NULL;
  }
  return memset(taken->base, 0, zeroed ? taken->size - taken->pages->zero_tail : 0);
}

void *tag_take_block(ph_tag *tag, size_t size, size_t align, bool zeroed) {
  UNSANITIZED_SCOPE;
  size_t bytes = round_up(size + classes.padding, max_size(align, MIN_ALIGNMENT));
  if (unlikely(this_thread.busy)) return NULL;
  if (bytes > SMALL_SIZE_MAX || align > PAGE_BYTES)
    return take_big(tag, size + classes.padding, align, zeroed);
  size_class cls = class_of_bytes(bytes);
  if (!tag_charge(tag, class_bytes(cls))) return NULL;
  void *block = take_small(tag, cls);
  if (unlikely(!block)) tag_refund(tag, class_bytes(cls));
  return zeroed && block ? memset(block, 0, size) : block;
}

ph_tag *tag_of_block(const void *block, size_t *usable) {
  const run *pages = page_map_run(block);
  if (!run_is_tenants(pages, block)) return NULL;
  if (pages->blocks) {
    *usable = classes.usable[pages->pool->tenant_class];
    return pages->pool->tenant;
  }
  const chunk *holder = pages->tenant;
  *usable = holder->size;
  return allocator_is_tag(holder->owner) ? holder->owner->handle : NULL;
}

// False, having done nothing, for a pointer into a block.
static bool give_block(ph_tag *tag, void *block) {
  UNSANITIZED_SCOPE;
  // The call that a signal interrupted may hold any lock, so a handler's free is dropped.
  if (unlikely(this_thread.busy)) return true;
  const run *pages = page_map_span(block);
  if (pages->blocks) {
    size_class cls = pages->pool->tenant_class;
    if (!span_has_block_at(pages, cls, block)) return false;
    give_small(tag, cls, block);
    tag_refund(tag, class_bytes(cls));
    return true;
  }
  chunk *holder = pages->tenant;
  if (holder->base != block) return false;
  chunk_give(holder);
  own_free(holder);
  return true;
}

bool tag_free_block(void *block) {
  size_t usable = 0;
  ph_tag *tag = tag_of_block(block, &usable);
  if (tag && !give_block(tag, block)) event_unseen_misuse(&tag->base, PH_INTERIOR, block);
  return tag;
}

// --- The tag as a whole

RACY static void measure(allocator *base, ph_stats *stats) {
  const ph_tag *tag = base->handle;
  stats->in_use = stats->capacity = load_relaxed(&tag->in_use);
  stats->peak = load_relaxed(&tag->peak);
  stats->chunks += load_relaxed(&tag->lent_chunks);
  stats->soft_budget = tag->soft_budget == SIZE_MAX ? 0 : tag->soft_budget;
  stats->hard_budget = tag->hard_budget == SIZE_MAX ? 0 : tag->hard_budget;
  for (size_class cls = 1; cls < CLASS_COUNT; cls++) {
    const class_pool *pool = &tag->pools.by_class[cls];
    size_t unused = excess(pool->capacity, pool->taken);
    for (size_t number = seat_limit(); pool->taken && --number;)
      unused += tag->caches[number] ? thread_cache_count(tag->caches[number], cls) : 0;
    stats->capacity += unused * class_bytes(cls);
    stats->chunks += pool->capacity / class_pool_span_blocks(cls);
  }
}

static const allocator_kind tag_kind = {.name = "tag", .measure = measure};

bool allocator_is_tag(const allocator *self) {
  return self->kind == &tag_kind;
}

void tag_visit_locks(allocator *self, os_lock_action *action) {
  ph_tag *tag = self->handle;
  for (size_class cls = 1; cls < CLASS_COUNT; cls++) action(&tag->pools.by_class[cls].lock);
}

ph_tag *ph_tag_create_(const ph_tag_desc *given, size_t desc_size) {
  ph_tag_desc desc;
  if (!descriptor_copy(&desc, sizeof desc, given, desc_size, tag_kind.name)) return NULL;
  if (desc.hard_budget && desc.soft_budget > desc.hard_budget)
    return descriptor_refuse(tag_kind.name, desc.name, "its soft budget is above its hard one");
  ph_tag *tag = own_alloc(1, sizeof *tag);
  if (!tag || !allocator_init(&tag->base, &tag_kind, tag, desc.name, tag)) {
    own_free(tag);
    return NULL;
  }
  tag->soft_budget = desc.soft_budget ? desc.soft_budget : SIZE_MAX;
  tag->hard_budget = desc.hard_budget ? desc.hard_budget : SIZE_MAX;
  for (size_class cls = 1; cls < CLASS_COUNT; cls++) {
    tag->pools.by_class[cls].tenant = tag;
    tag->pools.by_class[cls].tenant_class = (uint8_t)cls;
  }
  if (engine_watcher.involve_malloc) engine_watcher.involve_malloc();
  allocator_enlist(&tag->base);
  return tag;
}

void *ph_tag_alloc(ph_tag *tag, size_t size, size_t align) {
  if (!tag) return NULL;
  if (!request_is_valid(&size, &align)) return count_failure(&tag->base);
  if (engine_watcher.tracker) return engine_watcher.tracker->tag_alloc(tag, size, align);
  void *block = NULL;
  while (!(block = tag_take_block(tag, size, align, false)) && event_out_of_memory(&tag->base, size))
    continue;
  tag_settle(tag);
  return block;
}

ph_status ph_tag_free(void *block) {
  if (!block) return PH_NULL;
  if (engine_watcher.tracker) return engine_watcher.tracker->tag_free(block);
  size_t usable = 0;
  ph_tag *tag = tag_of_block(block, &usable);
  if (!tag) return chunk_blame_stranger(block);
  return give_block(tag, block) ? PH_OK : event_misuse(&tag->base, PH_INTERIOR, block);
}

ph_tag *ph_tag_use(ph_tag *tag) {
  ph_tag *outer = scoped_tag;
  // Finding a seat takes a lock, which malloc must not need.
  if (tag) seat_of_this_thread();
  scoped_tag = tag;
  heap_divert_thread(tag);
  return outer;
}

// Tags are never destroyed, so the list's lock can be dropped between them.
static ph_tag *tag_after(const ph_tag *tag) {
  allocator *each = allocators_lock();
  if (tag) each = tag->base.next;
  while (each && !allocator_is_tag(each)) each = each->next;
  allocators_unlock();
  return each ? each->handle : NULL;
}

void ph_trim(void) {
  engine_start();
  UNSANITIZED_SCOPE;
  const seat *own = own_seat;
  if (own) scratch_trim(own);
  for (ph_tag *tag = tag_after(NULL); tag; tag = tag_after(tag)) {
    thread_cache *untagged = slow_call_begin();
    if (own && tag->caches[own->number]) thread_cache_drain(tag->caches[own->number]);
    for (size_class cls = 1; cls < CLASS_COUNT && !page_supply_is_fixed(); cls++) {
      while (class_pool_hollow_one(&tag->pools.by_class[cls], cls)) continue;
    }
    slow_call_end(untagged);
  }
  heap_trim();
}

ph_status ph_set_budget(size_t bytes) {
  engine_start();
  return heap_set_budget(bytes) ? PH_OK : PH_NO_MEMORY;
}
