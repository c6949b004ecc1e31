#include "heap/tool.h"

#include <string.h>

#include "heap/big_block.h"
#include "heap/page_state.h"
#include "heap/slow_call.h"
#include "heap/tenant.h"

static os_lock lock;

bool heap_tool_enter(thread_cache **cache) {
  if (this_thread.busy) return false;
  *cache = slow_call_begin();
  os_lock_take(&lock);
  return true;
}

void heap_tool_leave(thread_cache *cache) {
  os_lock_drop(&lock);
  slow_call_end(cache);
}

void heap_tool_visit_locks(os_lock_action *action) {
  action(&lock);
}

void heap_tool_equip(size_t small_size) {
  if (this_thread.busy) return;
  thread_cache *cache = slow_call_begin();
  void *memory = NULL;
  if (cache && !cache->tool &&
      class_pool_take(&pool_sets[OWN_POOL_SET], class_of_bytes(small_size), &memory, 1)) {
    cache->tool = memset(memory, 0, small_size);
  }
  slow_call_end(cache);
}

run *heap_tool_map(size_t size) {
  if (this_thread.busy || big_block_runs_only()) return NULL;
  thread_cache *cache = slow_call_begin();
  run *mapping = mapping_create(size, PAGE_BYTES, false);
  slow_call_end(cache);
  return mapping;
}

static run *find_big_block(const void *base, run *search(const void *)) {
  run *found = pages_starting_at(base, RUN_BLOCK);
  if (found) return found->cached ? NULL : found;
  // The search takes a lock, which the call that a signal interrupted may hold.
  if (this_thread.busy) return NULL;
  thread_cache *cache = slow_call_begin();
  found = search(base);
  slow_call_end(cache);
  return found;
}

run *heap_find_big_block(const void *base) {
  return find_big_block(base, mapping_find);
}

run *heap_big_block(const void *block) {
  return find_big_block(block, big_block_find);
}

bool heap_owns(const void *address) {
  size_class cls = page_map_class(address);
  if (!cls) return run_is_tenants(page_map_run(address), address) || heap_find_big_block(address);
  return span_has_block_at(page_map_span(address), cls, address);
}
