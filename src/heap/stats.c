#include "heap/stats.h"

#include "heap/cache_registry.h"
#include "heap/mapping.h"
#include "heap/page_heap.h"
#include "heap/slow_call.h"
#include "os/message.h"

static void gather(heap_stats *stats) {
  size_t cached[CLASS_COUNT] = {0};
  size_t cached_runs = cache_registry_count(cached);
  size_t span_bytes = 0;
  for (size_class cls = 1; cls < CLASS_COUNT; cls++) {
    class_stats *blocks = &stats->classes[cls];
    for (size_t set = 0; set < POOL_SET_COUNT; set++) {
      class_pool *pool = &pool_sets[set].by_class[cls];
      os_lock_take(&pool->lock);
      span_bytes += pool->capacity / class_pool_span_blocks(cls) * class_pool_span_bytes(cls);
      if (set != OWN_POOL_SET) {
        blocks->capacity += pool->capacity;
        blocks->in_use += pool->taken;
      }
      os_lock_drop(&pool->lock);
    }
    blocks->in_use = excess(blocks->in_use, cached[cls]);
    stats->small_bytes += blocks->in_use * class_bytes(cls);
    stats->pooled_bytes += excess(blocks->capacity, blocks->in_use) * class_bytes(cls);
  }
  page_survey survey = page_heap_survey(false);
  stats->medium_bytes = excess(survey.used, span_bytes + cached_runs);
  stats->warm_bytes = survey.warm + cached_runs;
  mapping_totals large = mapping_get_totals();
  stats->large_bytes = large.bytes;
  stats->large_count = large.count;
}

heap_stats heap_get_stats(void) {
  heap_stats stats = {0};
  if (this_thread.busy) return stats;
  thread_cache *cache = slow_call_begin();
  gather(&stats);
  slow_call_end(cache);
  return stats;
}

void heap_print_stats(void) {
  if (this_thread.busy) {
    complain("no statistics, because a signal interrupted the heap");
    return;
  }
  heap_stats stats = heap_get_stats();
  print_line("%8s %10s %10s %10s %10s", "size", "capacity", "in use", "free", "peak");
  for (size_class cls = 1; cls < CLASS_COUNT; cls++) {
    class_stats blocks = stats.classes[cls];
    size_t peak = max_size(class_pool_peak(cls), blocks.in_use);
    if (!blocks.capacity && !peak) continue;
    print_line("%8zu %10zu %10zu %10zu %10zu", class_bytes(cls), blocks.capacity, blocks.in_use,
               excess(blocks.capacity, blocks.in_use), peak);
  }
  print_line("in use: %zu KiB small, %zu KiB medium, %zu KiB large", stats.small_bytes / KIB,
             stats.medium_bytes / KIB, stats.large_bytes / KIB);
  print_line("free:   %zu KiB in pools, %zu KiB in pages", stats.pooled_bytes / KIB, stats.warm_bytes / KIB);
}
