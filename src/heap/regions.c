#include "heap/regions.h"

#include "heap/page_map.h"
#include "heap/page_state.h"
#include "os/os.h"

#define REGION_BYTES_MIN MIB
#define REGION_BYTES_MAX (64 * MIB)

static void add_region(char *base, size_t size) {
  char *end = base + size - os_page_size();
  pages.mapped += size;
  pages_place(run_store_take(&pages.records), end, os_page_size(), RUN_MARGIN);
  run *margin = pages_ending_at(base, RUN_MARGIN);
  if (margin) {
    base = margin->base;
    run_store_put(&pages.records, margin);
  }
  run *region = run_store_take(&pages.records);
  pages_place(region, base, (size_t)(end - base), RUN_COLD);
  region->zero_tail = region->size;
  pages_put(region, RUN_COLD);
}

static char *map_region(char *hint, size_t size) {
  char *base = os_map(hint, size);
  if (!base) return NULL;
  if (page_map_cover(base, size)) return base;
  os_unmap(base, size);
  return NULL;
}

bool regions_grow(size_t needed) {
  if (pages.fixed) return false;
  // A fit is sure only from the next bin up.
  needed = round_up(needed + needed / BINS_PER_LEVEL, os_page_size()) + os_page_size();
  os_lock_take(&pages.lock);
  if (!pages.frontier) {
    os_lock_drop(&pages.lock);
    // Off the boundary, so that the first region and its neighbours share a page of the page map.
    char *start = (char *)os_heap_address() + os_page_size();
    os_lock_take(&pages.lock);
    if (!pages.frontier) pages.frontier = start;
  }
  char *hint = pages.frontier;
  size_t size = max_size(needed, min_size(max_size(pages.mapped, REGION_BYTES_MIN), REGION_BYTES_MAX));
  size = round_up((uintptr_t)hint + size, os_huge_page_size()) - (uintptr_t)hint;
  pages.frontier = hint + size;
  os_lock_drop(&pages.lock);

  char *base = map_region(hint, size);
  if (!base) {
    os_lock_take(&pages.lock);
    if (pages.frontier == hint + size) pages.frontier = hint + needed;
    os_lock_drop(&pages.lock);
    base = map_region(hint, size = needed);
  }
  // Huge pages are asked for one at a time, as they are faulted.
  if (base) os_use_huge_pages(base, size, false);
  if (base && pages_lock_with_records()) {
    add_region(base, size);
    os_lock_drop(&pages.lock);
    return true;
  }
  if (base) os_unmap(base, size);
  os_lock_take(&pages.lock);
  if (pages.frontier == hint + size) pages.frontier = hint;
  os_lock_drop(&pages.lock);
  return false;
}

bool regions_unmap_cold(void) {
  bool any = false;
  while (!pages.fixed && pages_lock_with_records()) {
    run *cold = free_runs_largest(&pages.cold);
    run *claimed =
        cold && cold->size >= USEFUL_RUN_BYTES ? pages_claim_units(cold, os_page_size(), true) : NULL;
    if (!claimed) {
      os_lock_drop(&pages.lock);
      break;
    }
    char *base = claimed->base;
    size_t size = claimed->size;
    page_map_clear(base, size);
    run_store_put(&pages.records, claimed);
    pages.mapped -= size;
    os_lock_drop(&pages.lock);
    os_unmap(base, size);
    any = true;
  }
  return any;
}
