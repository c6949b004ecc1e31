#include "heap/slow_call.h"

#include "heap/background.h"
#include "heap/cache_registry.h"
#include "heap/density.h"
#include "heap/mapping.h"
#include "heap/page_heap.h"
#include "heap/tenant.h"
#include "heap/tool.h"
#include "heap/upkeep.h"

#define NO_CACHE ((thread_cache *)&no_cache)

_Thread_local heap_thread this_thread = {.fast = NO_CACHE, .cache = NO_CACHE};

enum { SLOW_CALLS_PER_TICK = 128 };

static bool calls_diverted;  // set at start

// Gives the thread's cache, or NULL if it has none yet.
static thread_cache *withhold_cache(void) {
  thread_cache *cache = this_thread.cache;
  this_thread.busy = true;
  this_thread.fast = this_thread.cache = NO_CACHE;
  atomic_signal_fence(memory_order_seq_cst);
  return cache == NO_CACHE ? NULL : cache;
}

static void restore_cache(thread_cache *cache) {
  atomic_signal_fence(memory_order_seq_cst);
  if (likely(cache)) this_thread.cache = cache;
  if (likely(cache && !(calls_diverted | this_thread.diverted))) this_thread.fast = cache;
  this_thread.busy = false;
}

void heap_divert_thread(bool diverted) {
  this_thread.diverted = diverted;
  this_thread.fast = diverted || calls_diverted ? NO_CACHE : this_thread.cache;
}

thread_cache *slow_call_begin(void) {
  thread_cache *cache = withhold_cache();
  return likely(cache) ? cache : cache_registry_attach();
}

static void request_upkeep(void) {
  if (!background_wake()) upkeep_step_inline();
}

COLD static void tick(thread_cache *cache) {
  cache_registry_obey(cache);
  thread_cache_decay(cache, cache->slow_calls / SLOW_CALLS_PER_TICK);
  if (upkeep_is_waiting() && !background_is_running()) upkeep_step_inline();
}

void slow_call_end(thread_cache *cache) {
  if (likely(cache) && unlikely(++cache->slow_calls % SLOW_CALLS_PER_TICK == 0)) tick(cache);
  if (unlikely(load_relaxed(&page_heap_needs_upkeep))) {
    store_relaxed(&page_heap_needs_upkeep, false);
    request_upkeep();
  }
  restore_cache(cache);
}

_Atomic(const heap_tenant *) heap_current_tenant;
static os_lock tenant_lock;  // keeps a tenant from moving in during a fork

void heap_admit_tenant(const heap_tenant *tenant) {
  os_lock_take(&tenant_lock);
  store_relaxed(&heap_current_tenant, tenant);
  os_lock_drop(&tenant_lock);
}

AT_HAND tool_fork_handlers heap_tool_fork;

// The lock order: the tenant's come first, then the upkeep's, and then the registry's. No other two are ever
// held together, except the tool's and then a pool's, and around a fork. After all of the heap's come those
// of track/inner_locks.h.
static void visit_inner_locks(os_lock_action *action) {
  heap_tool_visit_locks(action);
  density_visit_locks(action);
  mapping_visit_locks(action);
  class_pool_visit_locks(action);
  page_heap_visit_locks(action);
}

// What the thread that is forking has taken.
static _Thread_local struct {
  thread_cache *cache;
  unsigned nested;  // forks by a signal handler that interrupted a slow call, which can take nothing
  bool inner_locks;
} forking;

static void lock_for_fork(void) {
  if (this_thread.busy) {
    forking.nested++;
    return;
  }
  forking.cache = withhold_cache();
  os_lock_take(&tenant_lock);
  if (load_relaxed(&heap_current_tenant)) load_relaxed(&heap_current_tenant)->before_fork();
  upkeep_visit_locks(os_lock_take);
  cache_registry_visit_locks(os_lock_take);
  // A shell forks all the time, and alone.
  forking.inner_locks = cache_registry_threads() > (forking.cache != NULL);
  if (forking.inner_locks) visit_inner_locks(os_lock_take);
}

static void before_fork(void) {
  lock_for_fork();
  if (heap_tool_fork.before) heap_tool_fork.before();
}

static void after_fork(void) {
  if (heap_tool_fork.after) heap_tool_fork.after();
  if (forking.nested) {
    forking.nested--;
    return;
  }
  if (forking.inner_locks) visit_inner_locks(os_lock_drop);
  cache_registry_visit_locks(os_lock_drop);
  upkeep_visit_locks(os_lock_drop);
  if (load_relaxed(&heap_current_tenant)) load_relaxed(&heap_current_tenant)->after_fork();
  os_lock_drop(&tenant_lock);
  restore_cache(forking.cache);
}

static void after_fork_in_child(void) {
  if (heap_tool_fork.in_child) heap_tool_fork.in_child();
  background_forget();
  if (!forking.nested) cache_registry_keep_only(forking.cache);
  after_fork();
}

void slow_calls_start(bool diverted) {
  calls_diverted = diverted;
  os_at_fork(before_fork, after_fork, after_fork_in_child);
}
