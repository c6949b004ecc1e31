#include "heap/walk.h"

#include "heap/class_pool.h"
#include "heap/page_map.h"
#include "heap/page_state.h"
#include "os/sanitizers.h"

static bool holds_program_blocks(const run *record) {
  if (record->use != RUN_SPAN)
    return (record->use == RUN_BLOCK && !record->cached) || record->use == RUN_MAPPING;
  // A span gets its class once the rest of its record is right.
  size_class cls = page_map_class(record->base);
  return cls && record->pool != &pool_sets[OWN_POOL_SET].by_class[cls];
}

void heap_walk(heap_visitor *visit, void *context) {
  for (const run *slab = pages.records.slabs; slab; slab = slab->next) {
    visit((uintptr_t)slab, slab->size, NULL, context);
    for (const run *record = slab + 1; record < slab + slab->size / sizeof *slab; record++) {
      if (record->use == RUN_SPARE || record->use == RUN_VACANT) continue;
      visit((uintptr_t)record->base, record->size, holds_program_blocks(record) ? record : NULL, context);
    }
  }
  for (size_t leaf = 0; leaf < LEAF_COUNT; leaf++) {
    uintptr_t distance = page_map.distances[leaf];
    if (distance) visit((uintptr_t)page_map.nowhere + distance, sizeof(page_map_leaf), NULL, context);
  }
}

// The record may be put to another use at any moment, until its pool is locked with a block taken from it.
RACY static void visit_span(const run *span, heap_run_visitor *visit, void *context) {
  class_pool *pool = span->pool;
  if ((uintptr_t)pool - (uintptr_t)pool_sets >= sizeof pool_sets) return;
  os_lock_take(&pool->lock);
  bool is_span = span->use == RUN_SPAN && holds_program_blocks(span);
  atomic_thread_fence(memory_order_acquire);
  if (is_span && span->pool == pool && span->free_blocks < span->blocks) {
    visit(span, true, context);
  }
  os_lock_drop(&pool->lock);
}

void heap_walk_one(heap_cursor *cursor, heap_run_visitor *visit, void *context) {
  const run *slab = cursor->slab;
  if (!slab || ++cursor->record == slab + slab->size / sizeof *slab) {
    cursor->slab = slab && slab->next ? slab->next : pages.records.slabs;
    if (!cursor->slab) return;
    cursor->record = cursor->slab + 1;
  }
  const run *record = cursor->record;
  run_use use = record->use;
  if (use == RUN_SPAN) {
    visit_span(record, visit, context);
  } else if (use == RUN_BLOCK || use == RUN_MAPPING) {
    visit(record, false, context);
  }
}
