#include "heap/run_cache.h"

#include "heap/page_heap.h"

// One burst of frees and then of allocations is not yet churn, so each miss earns only this fraction.
enum { GROWTH_FRACTION = 8 };

static bool is_cacheable(size_t size) {
  return size > SMALL_SIZE_MAX && size <= CACHED_RUN_BYTES_MAX;
}

static size_t bin_of(size_t size) {
  return class_of_bytes(size) - CLASS_COUNT;
}

static run *pop(run_cache *cache, size_t bin) {
  run *block = cache->bins[bin];
  cache->bins[bin] = block->next;
  cache->bytes -= block->size;
  block->cached = false;
  return block;
}

run *run_cache_take(run_cache *cache, size_t size) {
  if (!is_cacheable(size)) return NULL;
  size_t bin = bin_of(size);
  if (!cache->bins[bin] || cache->bins[bin]->size < size) bin++;
  if (bin < RUN_CACHE_BINS && cache->bins[bin]) {
    cache->used_bins |= (uint64_t)1 << bin;
    return pop(cache, bin);
  }
  size_t earned = min_size(size, cache->turned_away) / GROWTH_FRACTION;
  cache->turned_away = excess(cache->turned_away, size);
  cache->limit = min_size(cache->limit + earned, cache->most);
  return NULL;
}

bool run_cache_put(run_cache *cache, run *block) {
  if (!is_cacheable(block->size)) return false;
  if (cache->bytes + block->size > cache->limit) {
    cache->turned_away = block->size;
    return false;
  }
  size_t bin = bin_of(block->size);
  block->cached = true;
  block->zero_tail = 0;
  block->next = cache->bins[bin];
  cache->bins[bin] = block;
  cache->bytes += block->size;
  return true;
}

static void empty_bin(run_cache *cache, size_t bin) {
  while (cache->bins[bin]) page_heap_give(pop(cache, bin));
}

void run_cache_drain(run_cache *cache) {
  for (size_t bin = 0; cache->bytes; bin++) empty_bin(cache, bin);
  cache->limit = 0;
}

void run_cache_decay(run_cache *cache, size_t turn) {
  size_t bin = turn % RUN_CACHE_BINS;
  uint64_t bit = (uint64_t)1 << bin;
  if (!(cache->used_bins & bit)) {
    empty_bin(cache, bin);
  } else if (cache->bytes > cache->limit / 2 && cache->bins[bin]) {
    // Makes room for the sizes that are being turned away.
    page_heap_give(pop(cache, bin));
  }
  cache->used_bins &= ~bit;
  if (!bin) cache->limit -= cache->limit / 4;
}
