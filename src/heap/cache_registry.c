#include "heap/cache_registry.h"

// A search for a dead thread's cache ends after this many, so the ring holds a few more than it needs.
enum { PROBES_PER_ATTACH = 16 };
enum { THRIFT_MAX = 3 };

// The lock guards all but drains_requested.
static struct {
  os_lock lock;
  thread_cache *cursor;  // in the ring of all caches: the one that was handed out last
  size_t count;
  size_t threads;
  thread_cache *swept;  // where the last sweep ended
  _Atomic uint32_t drains_requested;
} registry;

static thread_cache *adopt(void) {
  for (size_t probe = min_size(registry.count, PROBES_PER_ATTACH); probe; probe--) {
    if (os_lifeline_take(&registry.cursor->lifeline)) return registry.cursor;
    registry.cursor = registry.cursor->next;
  }
  return NULL;
}

static void enlist(thread_cache *cache) {
  os_lifeline_start(&cache->lifeline);
  thread_cache *before = registry.count++ ? registry.cursor : cache;
  cache->next = before->next;
  before->next = cache;
  registry.cursor = registry.swept = cache;
}

thread_cache *cache_registry_attach(void) {
  os_lock_take(&registry.lock);
  registry.threads++;
  thread_cache *cache = adopt();
  pool_set *pools = &pool_sets[FIRST_THREAD_POOL_SET + registry.count % THREAD_POOL_SETS];
  // Caches 0-3 have the full size, 4-15 half, 16-63 a quarter and the rest an eighth.
  unsigned thrift = (unsigned)min_size(floor_log2(registry.count | 1) / 2, THRIFT_MAX);
  os_lock_drop(&registry.lock);
  if (cache) return cache;
  cache = thread_cache_create(pools, thrift);
  if (!cache) return NULL;
  thread_cache_allow_bonus(cache);
  os_lock_take(&registry.lock);
  enlist(cache);
  os_lock_drop(&registry.lock);
  return cache;
}

void cache_registry_sweep(size_t most) {
  os_lock_take(&registry.lock);
  for (size_t left = min_size(most, registry.count); left; left--) {
    thread_cache *cache = registry.swept = registry.swept->next;
    if (!os_lifeline_take(&cache->lifeline)) continue;
    os_lock_drop(&registry.lock);
    thread_cache_drain(cache);
    os_lifeline_drop(&cache->lifeline);
    os_lock_take(&registry.lock);
  }
  os_lock_drop(&registry.lock);
}

void cache_registry_request_drain(void) {
  atomic_fetch_add_explicit(&registry.drains_requested, 1, memory_order_relaxed);
}

void cache_registry_obey(thread_cache *cache) {
  uint32_t requested = load_relaxed(&registry.drains_requested);
  if (cache->drains_seen == requested) return;
  cache->drains_seen = requested;
  thread_cache_drain(cache);
}

size_t cache_registry_count(size_t counts[CLASS_COUNT]) {
  size_t run_bytes = 0;
  os_lock_take(&registry.lock);
  const thread_cache *cache = registry.cursor;
  for (size_t left = registry.count; left; left--, cache = cache->next) {
    for (size_class cls = 1; cls < CLASS_COUNT; cls++) counts[cls] += thread_cache_count(cache, cls);
    run_bytes += thread_cache_run_bytes(cache);
  }
  os_lock_drop(&registry.lock);
  return run_bytes;
}

void cache_registry_visit_locks(os_lock_action *action) {
  action(&registry.lock);
}

size_t cache_registry_threads(void) {
  return registry.threads;
}

void cache_registry_keep_only(thread_cache *own) {
  registry.count = 0;
  registry.threads = own != NULL;
  if (own) enlist(own);
}
