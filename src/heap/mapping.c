#include "heap/mapping.h"

#include "heap/faults.h"
#include "heap/page_heap.h"
#include "os/os.h"

// More unmapping than this is not left waiting.
enum { WAITING_MAX = 8 };

// The lock guards all of this, and the links and extents of the mappings.
static struct {
  os_lock lock;
  run *root;  // of a tree that branches on the bits of an address, and so is never deeper than they are many
  mapping_totals totals;
  run_list waiting;
  size_t waiting_count;
  const void *last_destroyed;
  uintptr_t zone, zone_used;  // for fresh addresses, if those are wanted
} mappings;

// The zone lies far above the regions, and far below where the system puts a program's mappings. With 32 bits
// it has room for small mappings only, such as those of guarded blocks.
#define IS_WIDE (sizeof(void *) > sizeof(uint32_t))
#define ZONE_DISTANCE_BYTES (IS_WIDE ? (uint64_t)4 << 40 : 1024 * MIB)
#define ZONE_BYTES (IS_WIDE ? (uint64_t)16 << 40 : 128 * MIB)
#define ZONED_BYTES_MAX (IS_WIDE ? SIZE_MAX : 128 * KIB)

void mapping_use_fresh_addresses(void) {
  uintptr_t zone = (uintptr_t)((uintptr_t)os_heap_address() + ZONE_DISTANCE_BYTES);
  os_lock_take(&mappings.lock);
  mappings.zone = zone;
  os_lock_drop(&mappings.lock);
}

// NULL leaves the choice to the system.
static void *fresh_address(size_t length) {
  size_t alignment = length >= os_huge_page_size() ? os_huge_page_size() : 1;
  uintptr_t address = 0;
  os_lock_take(&mappings.lock);
  if (mappings.zone && length < ZONED_BYTES_MAX) {
    uintptr_t offset = round_up(mappings.zone_used, alignment);
    address = mappings.zone + offset;
    mappings.zone_used = (uintptr_t)((offset + length) % ZONE_BYTES);
  }
  os_lock_drop(&mappings.lock);
  return (void *)address;
}

// The link that holds the mapping at `base`, or would.
static run **link_for(const void *base) {
  run **link = &mappings.root;
  for (uintptr_t bits = (uintptr_t)base >> PAGE_BITS; *link && (*link)->base != base; bits >>= 1) {
    link = bits & 1 ? &(*link)->next : &(*link)->previous;
  }
  return link;
}

static void enter(run *mapping, char *base, size_t size) {
  os_lock_take(&mappings.lock);
  mapping->base = base;
  mapping->size = size;
  mapping->next = mapping->previous = NULL;
  *link_for(base) = mapping;
  mappings.totals.count++;
  mappings.totals.bytes += size;
  os_lock_drop(&mappings.lock);
}

// Any leaf below a node shares the bits that lead to it, and can take its place. Call with the lock.
static void withdraw(run *mapping) {
  run **link = link_for(mapping->base);
  if (*link != mapping) __builtin_unreachable();
  run **leaf = link;
  while ((*leaf)->next || (*leaf)->previous) leaf = (*leaf)->next ? &(*leaf)->next : &(*leaf)->previous;
  run *heir = *leaf;
  *leaf = NULL;
  if (heir != mapping) {
    heir->next = mapping->next;
    heir->previous = mapping->previous;
    *link = heir;
  }
  mappings.totals.count--;
  mappings.totals.bytes -= mapping->size;
}

// The kernel aligns a mapping to huge pages if its whole length is a multiple of one.
static size_t length_for(size_t size, bool dense) {
  size_t page = os_page_size();
  return round_up(page + size + MAPPING_SLACK_BYTES, dense ? os_huge_page_size() : page) - page;
}

// Gives the block's address.
static char *map_aligned(size_t size, size_t alignment) {
  size_t page = os_page_size();
  size_t slack = excess(alignment, page);
  char *start = os_map(fresh_address(page + size + slack), page + size + slack);
  if (!start) return NULL;
  char *base = (char *)round_up((uintptr_t)start + page, alignment);
  size_t before = (size_t)(base - page - start);
  if (before) os_unmap(start, before);
  if (before < slack) os_unmap(base + size, slack - before);
  return base;
}

// The program will take these faults itself, unseen, so one huge page of the `fresh` bytes at the end is
// timed first. The advice covers the page before the block too, because a split mapping cannot be remapped.
static void advise_filled(char *base, size_t size, size_t fresh) {
  size_t huge = os_huge_page_size();
  if (!faults_choose_huge(PAGES_LEARNING)) return;
  char *start = base - os_page_size();
  char *trial = (char *)round_up((uintptr_t)base + size - fresh, huge);
  os_use_huge_pages(start, os_page_size() + size, true);
  if (trial + huge > base + size) return;
  faults_take(trial, huge, PAGES_HUGE);
  if (!faults_choose_huge(PAGES_CHEAPEST)) os_use_huge_pages(start, os_page_size() + size, false);
}

run *mapping_create(size_t size, size_t alignment, bool dense) {
  run *mapping = page_heap_take_record();
  if (!mapping) return NULL;
  size = length_for(size, dense);
  char *base = map_aligned(size, alignment);
  if (!base) {
    page_heap_give_record(mapping);
    return NULL;
  }
  if (dense) advise_filled(base, size, size);
  mapping->zero_tail = size;
  enter(mapping, base, size);
  return mapping;
}

void mapping_forbid_huge_pages(const run *mapping) {
  os_use_huge_pages(mapping->base - os_page_size(), os_page_size() + mapping->size, false);
}

run *mapping_find(const void *block) {
  os_lock_take(&mappings.lock);
  run *found = *link_for(block);
  os_lock_drop(&mappings.lock);
  return found;
}

bool mapping_resize(run *mapping, size_t size) {
  // A block that grows by small steps is being filled.
  bool dense = size > mapping->size - MAPPING_SLACK_BYTES && size / 2 <= mapping->size &&
               size >= 2 * os_huge_page_size();
  size = length_for(size, dense);
  // It leaves the tree first, since its address is anyone's once it has moved.
  os_lock_take(&mappings.lock);
  withdraw(mapping);
  os_lock_drop(&mappings.lock);
  size_t page = os_page_size();
  void *hint = size > mapping->size ? fresh_address(page + size) : NULL;
  char *start = os_remap(mapping->base - page, page + mapping->size, page + size, hint);
  char *base = start ? start + page : NULL;
  if (base && dense) advise_filled(base, size, excess(size, mapping->size));
  enter(mapping, base ? base : mapping->base, base ? size : mapping->size);
  return base != NULL;
}

static void unmap(run *mapping) {
  os_unmap(mapping->base - os_page_size(), os_page_size() + mapping->size);
  page_heap_give_record(mapping);
}

void mapping_destroy(run *mapping, bool later) {
  os_lock_take(&mappings.lock);
  withdraw(mapping);
  mappings.last_destroyed = mapping->base;
  later = later && mappings.waiting_count < WAITING_MAX;
  if (later) {
    run_list_append(&mappings.waiting, mapping);
    mappings.waiting_count++;
    store_relaxed(&page_heap_needs_upkeep, true);
  }
  os_lock_drop(&mappings.lock);
  if (!later) unmap(mapping);
}

bool mapping_finish_destroys(void) {
  for (bool any = false;; any = true) {
    os_lock_take(&mappings.lock);
    run *mapping = mappings.waiting;
    if (mapping) {
      run_list_remove(&mappings.waiting, mapping);
      mappings.waiting_count--;
    }
    os_lock_drop(&mappings.lock);
    if (!mapping) return any;
    unmap(mapping);
  }
}

bool mapping_was_last_destroyed(const void *block) {
  os_lock_take(&mappings.lock);
  bool same = mappings.last_destroyed == block;
  os_lock_drop(&mappings.lock);
  return same;
}

mapping_totals mapping_get_totals(void) {
  os_lock_take(&mappings.lock);
  mapping_totals totals = mappings.totals;
  os_lock_drop(&mappings.lock);
  return totals;
}

void mapping_visit_locks(os_lock_action *action) {
  action(&mappings.lock);
}
