#include "heap/page_map.h"

#include "os/os.h"

BIG_TABLE page_map_root page_map;

static size_t bytes_left_in_leaf(const char *address, const char *end) {
  size_t pages = min_size(LEAF_PAGES - page_in_leaf(address), (size_t)(end - address) / PAGE_BYTES);
  return pages * PAGE_BYTES;
}

bool page_map_cover(const char *base, size_t size) {
  for (const char *at = base; at < base + size; at += bytes_left_in_leaf(at, base + size)) {
    if (__atomic_load_n(leaf_distance(at), __ATOMIC_RELAXED)) continue;
    page_map_leaf *leaf = os_map_sparse(sizeof *leaf);
    if (!leaf) return false;
    uintptr_t missing = 0;
    // Relaxed, because a new leaf holds nothing but zeros.
    if (!__atomic_compare_exchange_n(leaf_distance(at), &missing,
                                     (uintptr_t)leaf - (uintptr_t)page_map.nowhere, false, __ATOMIC_RELAXED,
                                     __ATOMIC_RELAXED)) {
      os_unmap(leaf, sizeof *leaf);
    }
  }
  return true;
}

static void populate_entries(const void *first, const void *end) {
  uintptr_t start = round_down((uintptr_t)first, os_page_size());
  os_populate((void *)start, round_up((uintptr_t)end, os_page_size()) - start);
}

void page_map_populate(const char *base, size_t size) {
  for (const char *at = base; at < base + size; at += bytes_left_in_leaf(at, base + size)) {
    page_map_leaf *leaf = leaf_of(at);
    size_t first = page_in_leaf(at);
    size_t end = first + bytes_left_in_leaf(at, base + size) / PAGE_BYTES;
    populate_entries(leaf->classes + first, leaf->classes + end);
    populate_entries(leaf->runs + first, leaf->runs + end);
  }
}

void page_map_clear(const char *base, size_t size) {
  for (const char *at = base; at < base + size; at += PAGE_BYTES) {
    if (page_map_span(at)) page_map_set_run(at, NULL);
  }
}

void page_map_mark_span(run *span, size_class cls) {
  const char *last = run_end(span) - PAGE_BYTES;
  for (const char *at = span->base; at <= last; at += PAGE_BYTES) {
    page_map_leaf *leaf = leaf_of(at);
    leaf->classes[page_in_leaf(at)] = (uint8_t)cls;
    // The ends are set already, and the page heap may be reading them.
    if (at != span->base && at != last) leaf->runs[page_in_leaf(at)] = span;
  }
}
