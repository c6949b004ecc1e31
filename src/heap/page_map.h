// Finds the size class and the run of any address, ours or not, without reading through it.
// An entry changes only while no block in its page is handed out, so readers take no lock.

#pragma once

#include "heap/run.h"
#include "heap/size_class.h"

// A leaf covers 4 GiB, or 64 MiB where address space is scarce.
enum { LEAF_BITS = sizeof(void *) > sizeof(uint32_t) ? 32 : 26, LEAF_PAGES = 1 << (LEAF_BITS - PAGE_BITS) };
enum { LEAF_COUNT = 1 << ((sizeof(void *) > sizeof(uint32_t) ? 48 : 32) - LEAF_BITS) };

typedef struct {
  uint8_t classes[LEAF_PAGES];  // NO_CLASS except in a span
  run *runs[LEAF_PAGES];        // right for all of a span and both ends of other runs; otherwise stale
} page_map_leaf;

// Leaves are found by their distance from `nowhere`, so that a missing one needs no test.
typedef struct {
  uintptr_t distances[LEAF_COUNT];
  uint8_t nowhere[LEAF_PAGES];  // always zero, and never backed by memory
} page_map_root;
INTERNAL page_map_root page_map;

ALWAYS_INLINE uintptr_t *leaf_distance(const void *address) {
  return &page_map.distances[((uintptr_t)address >> LEAF_BITS) % LEAF_COUNT];
}

ALWAYS_INLINE size_t page_in_leaf(const void *address) {
  return ((uint32_t)(uintptr_t)address >> PAGE_BITS) % LEAF_PAGES;
}

ALWAYS_INLINE page_map_leaf *leaf_of(const void *address) {
  return (page_map_leaf *)((uintptr_t)page_map.nowhere + *leaf_distance(address));
}

ALWAYS_INLINE size_class page_map_class(const void *address) {
  uintptr_t root = (uintptr_t)&page_map;
  OPAQUE(root);
  size_t leaf = ((uintptr_t)address >> LEAF_BITS) % LEAF_COUNT;
  uintptr_t offset = page_in_leaf(address) + ((const uintptr_t *)root)[leaf];
  OPAQUE(offset);
  return *(const uint8_t *)(root + offset + offsetof(page_map_root, nowhere));
}

// `address` has a class.
ALWAYS_INLINE run *page_map_span(const void *address) {
  return leaf_of(address)->runs[page_in_leaf(address)];
}

// NULL where the heap has never been. The caller checks that the run still covers the address.
static inline run *page_map_run(const void *address) {
  return *leaf_distance(address) ? page_map_span(address) : NULL;
}

static inline void page_map_set_run(const void *address, run *owner) {
  leaf_of(address)->runs[page_in_leaf(address)] = owner;
}

// Makes room for the entries of a new region. False if there is no memory.
bool page_map_cover(const char *base, size_t size);

// Takes the page faults that writing the entries of a range would.
void page_map_populate(const char *base, size_t size);

// Forgets a range that is about to be unmapped.
void page_map_clear(const char *base, size_t size);

// Gives every page of a span its class, or NO_CLASS again.
void page_map_mark_span(run *span, size_class cls);
