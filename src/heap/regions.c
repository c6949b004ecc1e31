#include "heap/regions.h"

#include "heap/page_map.h"
#include "heap/page_state.h"
#include "os/os.h"

// The heap doubles, within these steps.
#define REGION_BYTES_MIN MIB
#define REGION_BYTES_MAX (32 * MIB)

// A smaller gap is forgotten.
#define VACANT_BYTES_MIN (4 * MIB)

static void place_margin(char *base, bool zero) {
  run *margin = run_store_take(&pages.records);
  pages_place(margin, base, os_page_size(), RUN_MARGIN);
  margin->zero_tail = zero ? margin->size : 0;
}

// A region that meets another takes over the margin between them.
static void add_region(char *base, size_t size) {
  // The first has no neighbours, and looking would cost every process two page faults.
  run *before = pages.mapped ? pages_ending_at(base, RUN_MARGIN) : NULL;
  run *after = pages.mapped ? pages_starting_at(base + size, RUN_MARGIN) : NULL;
  pages.mapped += size;
  if (!after) {
    size -= os_page_size();
    place_margin(base + size, true);
  }
  run *region = run_store_take(&pages.records);
  pages_place(region, base, size, RUN_COLD);
  region->zero_tail = size;
  pages_put(region, RUN_COLD);
  if (before) pages_put(before, RUN_COLD);
  if (after) pages_put(after, RUN_COLD);
}

// Picks an address for `*size` bytes, or for as few as `needed`: in a gap, or else at the frontier.
static char *choose_place(size_t needed, size_t *size) {
  run *gap = pages.vacant && pages.vacant->size >= needed ? pages.vacant : NULL;
  char *place = gap ? gap->base : pages.frontier;
  if (*size > needed) *size = round_up((uintptr_t)place + *size, os_huge_page_size()) - (uintptr_t)place;
  if (!gap) {
    pages.frontier += *size;
  } else if (gap->size >= *size + VACANT_BYTES_MIN) {
    gap->base += *size;
    gap->size -= *size;
  } else {
    *size = gap->size;
    run_list_remove(&pages.vacant, gap);
    run_store_put(&pages.records, gap);
  }
  return place;
}

static bool add_mapped_region(char *base, size_t size) {
  // Huge pages are asked for one at a time, as they are faulted.
  os_use_huge_pages(base, size, false);
  if (!page_map_cover(base, size) || !pages_lock_with_records()) {
    os_unmap(base, size);
    return false;
  }
  add_region(base, size);
  os_lock_drop(&pages.lock);
  return true;
}

static bool try_region(size_t needed, bool generous) {
  os_lock_take(&pages.lock);
  size_t size =
      generous ? max_size(needed + 1, min_size(max_size(pages.mapped, REGION_BYTES_MIN), REGION_BYTES_MAX))
               : needed;
  char *hint = choose_place(needed, &size);
  os_lock_drop(&pages.lock);
  char *base = os_map(hint, size);
  if (base && add_mapped_region(base, size)) return true;
  os_lock_take(&pages.lock);
  if (pages.frontier == hint + size) pages.frontier = hint;
  os_lock_drop(&pages.lock);
  return false;
}

bool regions_grow(size_t size) {
  if (pages.fixed) return false;
  os_lock_take(&pages.lock);
  if (!pages.frontier) {
    os_lock_drop(&pages.lock);
    // Off the boundary, so that the first region and its neighbours share a page of the page map.
    char *start = (char *)os_heap_address() + os_page_size();
    os_lock_take(&pages.lock);
    if (!pages.frontier) pages.frontier = start;
  }
  os_lock_drop(&pages.lock);
  // A fit is sure only from the next bin up, and the margin takes a page.
  size_t needed = round_up(size + size / BINS_PER_LEVEL, os_page_size()) + os_page_size();
  return try_region(needed, true) || try_region(needed, false);
}

// Claims the largest cold run, if it has `least` bytes, and leaves a margin at each end.
static run *claim_for_unmapping(size_t least) {
  if (pages.fixed || !pages_lock_with_records()) return NULL;
  run *cold = free_runs_largest(&pages.cold);
  size_t page = os_page_size();
  run *claimed = cold && cold->size >= max_size(least, 4 * page) ? pages_claim_units(cold, page, true) : NULL;
  if (claimed) {
    place_margin(claimed->base, claimed->zero_tail == claimed->size);
    place_margin(run_end(claimed) - page, claimed->zero_tail >= page);
    claimed->base += page;
    claimed->size -= 2 * page;
    pages.mapped -= claimed->size;
  }
  os_lock_drop(&pages.lock);
  return claimed;
}

bool regions_unmap_cold(size_t least) {
  run *gap = claim_for_unmapping(least);
  if (!gap) return false;
  page_map_clear(gap->base, gap->size);
  os_unmap(gap->base, gap->size);
  os_lock_take(&pages.lock);
  if (gap->size >= VACANT_BYTES_MIN) {
    gap->use = RUN_VACANT;
    run_list_prepend(&pages.vacant, gap);
  } else {
    run_store_put(&pages.records, gap);
  }
  os_lock_drop(&pages.lock);
  return true;
}
