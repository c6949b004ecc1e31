#include "heap/class_pool.h"

#include <string.h>

#include "heap/faults.h"
#include "heap/page_heap.h"
#include "heap/page_map.h"
#include "heap/tenant.h"
#include "os/message.h"
#include "os/os.h"

BIG_TABLE pool_set pool_sets[POOL_SET_COUNT];

enum { SPAN_BYTES_MAX = 64 * KIB };
enum { UNEVEN_SPAN_BLOCKS_MIN = 256 };  // from here on, a block's room is under 0.4% of a span

// A full span reopens once this fraction of it is free, so that a batch comes from few spans and its
// blocks lie together.
enum { REOPEN_FRACTION = 16 };

enum { SPAN_FULL, SPAN_OPEN, SPAN_HOLLOW, SPAN_HOLLOWING };
enum { NO_EVENT = UINT16_MAX };

static struct {
  bool wanted;  // set at start
  _Atomic size_t now[CLASS_COUNT], most[CLASS_COUNT];
} peaks;

static _Atomic size_t hollow_bytes;

size_t class_pool_hollow_bytes(void) {
  return load_relaxed(&hollow_bytes);
}

// `blocks` wraps round for a fall.
static void count_hollow(class_pool *pool, const run *span, size_t blocks) {
  pool->hollow_free += blocks;
  atomic_fetch_add_explicit(&hollow_bytes, blocks * (span->size / span->blocks), memory_order_relaxed);
}

void class_pool_record_peaks(void) {
  peaks.wanted = true;
}

size_t class_pool_peak(size_class cls) {
  return load_relaxed(&peaks.most[cls]);
}

// `change` wraps round for a fall.
static void count_taken(class_pool *pool, size_class cls, size_t change) {
  pool->taken += change;
  if (likely(!peaks.wanted) || pool == &pool_sets[OWN_POOL_SET].by_class[cls] || pool->tenant) return;
  size_t now = atomic_fetch_add_explicit(&peaks.now[cls], change, memory_order_relaxed) + change;
  if (now > load_relaxed(&peaks.most[cls])) store_relaxed(&peaks.most[cls], now);
}

// A power of two of blocks fills whole pages in every class.
static size_t span_room(size_class cls) {
  return min_size((size_t)SPAN_BYTES_MAX >> (floor_log2(class_bytes(cls) - 1) + 1), SPAN_BLOCKS_MAX);
}

size_t class_pool_span_bytes(size_class cls) {
  return span_room(cls) * class_bytes(cls);
}

// With a power of two in each span, every 2^n-th block would have the same place in its page, and so in the
// processor's cache. Those are the upper nodes of a tree that was filled in order. One fewer spreads them
// out.
size_t class_pool_span_blocks(size_class cls) {
  size_t room = span_room(cls);
  return room < UNEVEN_SPAN_BLOCKS_MIN ? room : room - 1;
}

static run *new_span(class_pool *pool, size_class cls) {
  size_t bytes = class_bytes(cls);
  size_t blocks = class_pool_span_blocks(cls);
  run *span = page_heap_take(class_pool_span_bytes(cls), PAGE_BYTES, pool->tenant ? RUN_ENGINE : RUN_SPAN,
                             TAKE_FAULTED);
  if (!span) return NULL;
  span->pool = pool;
  span->reciprocal = UINT32_MAX / (uint32_t)bytes + 1;
  span->blocks = span->free_blocks = (uint16_t)blocks;
  for (size_t word = 0; word < SPAN_WORDS; word++) {
    size_t left = excess(blocks, word * WORD_BITS);
    span->free_bits[word] = left >= WORD_BITS ? UINT64_MAX : ((uint64_t)1 << left) - 1;
  }
  page_map_mark_span(span, pool->tenant ? NO_CLASS : cls);
  return span;
}

static void release_spans(run_list empty) {
  while (empty) {
    run *span = empty;
    run_list_remove(&empty, span);
    page_map_mark_span(span, NO_CLASS);
    page_heap_give(span);
  }
}

static void open_span(class_pool *pool, run *span) {
  run_list_append(&pool->open, span);
  span->place = SPAN_OPEN;
  span->next_event = span->blocks;
}

static void unlist_span(class_pool *pool, run *span) {
  if (span->place == SPAN_OPEN) run_list_remove(&pool->open, span);
  if (span->place == SPAN_HOLLOW) {
    run_list_remove(&pool->hollow, span);
    count_hollow(pool, span, (size_t)1 - span->next_event);
  }
  span->place = SPAN_FULL;
}

// Stores blocks downwards from `end`, stopping at `first`. Gives the last slot that it filled.
static void **take_from_span(run *span, size_t bytes, void **first, void **end) {
  size_t wanted = min_size((size_t)(end - first), span->free_blocks);
  span->free_blocks = (uint16_t)(span->free_blocks - wanted);
  first = end - wanted;
  char *base = span->base;
  for (uint64_t *word = span->free_bits; end != first; word++, base += WORD_BITS * bytes) {
    uint64_t bits = *word;
    if (bits == UINT64_MAX && end - first >= WORD_BITS) {
      end -= WORD_BITS;
      for (size_t slot = 0; slot < WORD_BITS; slot++) end[slot] = base + (WORD_BITS - 1 - slot) * bytes;
      bits = 0;
    }
    for (; bits && end != first; bits &= bits - 1) *--end = base + (size_t)__builtin_ctzll(bits) * bytes;
    *word = bits;
  }
  return end;
}

size_t class_pool_take(pool_set *set, size_class cls, void **blocks, size_t count) {
  class_pool *pool = &set->by_class[cls];
  void **filled = blocks + count;
  os_lock_take(&pool->lock);
  while (filled != blocks) {
    if (!pool->open) {
      run *span = pool->hollow;
      if (span) {
        unlist_span(pool, span);
      } else {
        os_lock_drop(&pool->lock);
        span = new_span(pool, cls);
        os_lock_take(&pool->lock);
        if (!span) break;
        pool->capacity += span->blocks;
      }
      open_span(pool, span);
      pool->open = span;
    }
    run *span = pool->open;
    filled = take_from_span(span, class_bytes(cls), blocks, filled);
    if (!span->free_blocks) {
      unlist_span(pool, span);
      span->next_event = (uint16_t)max_size(span->blocks / REOPEN_FRACTION, 1);
    }
  }
  count -= (size_t)(filled - blocks);
  count_taken(pool, cls, count);
  os_lock_drop(&pool->lock);
  if (unlikely(filled != blocks)) memmove(blocks, filled, count * sizeof *blocks);
  return count;
}

// Moves a span that has gained free blocks to the open list, or out of the pool if it is empty.
static void relist_span(class_pool *pool, run *span, run_list *empty) {
  unlist_span(pool, span);
  if (span->free_blocks == span->blocks) {
    pool->capacity -= span->blocks;
    run_list_append(empty, span);
  } else {
    open_span(pool, span);
  }
}

static bool is_free(const run *span, size_t index) {
  return span->free_bits[index / WORD_BITS] >> index % WORD_BITS & 1;
}

// A crash handler may allocate, so the lock goes first.
__attribute__((noreturn)) static void double_free(class_pool *locked, const void *block) {
  os_lock_drop(&locked->lock);
  abort_on_misuse("double free", block);
}

// Frees the blocks that belong to `pool`, and moves the others to the front. Gives how many those are.
static size_t give_to_pool(class_pool *pool, void **blocks, size_t count, run_list *empty) {
  size_t others = 0;
  for (void **next = blocks, **end = blocks + count; next < end;) {
    run *span = page_map_span(*next);
    if (unlikely(span->pool != pool)) {
      blocks[others++] = *next++;
      continue;
    }
    // Neighbours in a batch are often neighbours in a span, and then need no look-up.
    uintptr_t base = (uintptr_t)span->base;
    size_t size = span->size;
    uint64_t reciprocal = span->reciprocal;
    size_t free_blocks = span->free_blocks;
    size_t event = span->next_event;
    do {
      size_t index = index_at((uintptr_t)*next - base, reciprocal) % SPAN_BLOCKS_MAX;
      if (unlikely(is_free(span, index))) double_free(pool, *next);
      span->free_bits[index / WORD_BITS] |= (uint64_t)1 << index % WORD_BITS;
      free_blocks++;
    } while (++next < end && free_blocks != event && (uintptr_t)*next - base < size);
    span->free_blocks = (uint16_t)free_blocks;
    if (unlikely(free_blocks == event)) relist_span(pool, span, empty);
  }
  return others;
}

static bool is_in_tenants_span(const void *block, size_class cls) {
  const run *span = page_map_run(block);
  return run_is_tenants(span, block) && span->blocks && span->pool->tenant_class == cls;
}

void class_pool_give(size_class cls, void **blocks, size_t count) {
  while (count) {
    // A block freed twice may have left with its span.
    if (unlikely(page_map_class(blocks[0]) != cls) && !is_in_tenants_span(blocks[0], cls))
      abort_on_misuse("double free", blocks[0]);
    class_pool *pool = page_map_span(blocks[0])->pool;
    run_list empty = NULL;
    os_lock_take(&pool->lock);
    size_t others = give_to_pool(pool, blocks, count, &empty);
    count_taken(pool, cls, others - count);
    if (unlikely(!pool->sparse_sweeps && class_pool_sparse_bytes(pool, cls))) {
      pool->sparse_sweeps = 1;
      store_relaxed(&page_heap_needs_upkeep, true);
    }
    os_lock_drop(&pool->lock);
    release_spans(empty);
    count = others;
  }
}

void class_pool_expect_taken(void *block) {
  run *span = page_map_span(block);
  class_pool *pool = span->pool;
  os_lock_take(&pool->lock);
  if (is_free(span, block_index(span, block))) double_free(pool, block);
  os_lock_drop(&pool->lock);
}

// `span` is a copy, since frees go on meanwhile.
static void discard_free_pages(const run *span, size_t bytes) {
  bool first_hole = true;
  for (size_t first = 0; first < span->blocks; first++) {
    size_t end = first;
    while (end < span->blocks && is_free(span, end)) end++;
    uintptr_t from = round_up((uintptr_t)span->base + first * bytes, os_page_size());
    size_t free_to = end == span->blocks ? span->size : end * bytes;
    uintptr_t to = round_down((uintptr_t)span->base + free_to, os_page_size());
    if (from < to) {
      if (first_hole) faults_forbid_huge(span->base, span->size);
      first_hole = false;
      os_discard((void *)from, to - from);
    }
    first = end;
  }
}

bool class_pool_hollow_one(class_pool *pool, size_class cls) {
  os_lock_take(&pool->lock);
  run *span = pool->open;
  if (!span) {
    os_lock_drop(&pool->lock);
    return false;
  }
  unlist_span(pool, span);
  span->place = SPAN_HOLLOWING;
  span->next_event = NO_EVENT;
  run copy = *span;
  os_lock_drop(&pool->lock);

  discard_free_pages(&copy, class_bytes(cls));

  run_list empty = NULL;
  os_lock_take(&pool->lock);
  if (span->free_blocks == span->blocks) {
    relist_span(pool, span, &empty);
  } else {
    // The next free reopens it, since it may complete another page.
    run_list_append(&pool->hollow, span);
    span->place = SPAN_HOLLOW;
    span->next_event = (uint16_t)(span->free_blocks + 1);
    count_hollow(pool, span, span->free_blocks);
  }
  os_lock_drop(&pool->lock);
  release_spans(empty);
  return true;
}

void class_pool_visit_locks(os_lock_action *action) {
  for (size_t set = 0; set < POOL_SET_COUNT; set++) {
    for (size_class cls = 1; cls < CLASS_COUNT; cls++) action(&pool_sets[set].by_class[cls].lock);
  }
}
