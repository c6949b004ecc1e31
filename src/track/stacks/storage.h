// Memory and tables that only grow and never move, so that they are read without a lock.
// Writers hold the tables' lock.

#pragma once

#include "os/base.h"

// Zeroed memory, aligned to 16 bytes, or NULL. It is never freed.
void *storage_take(size_t size);

// --- A list

enum { CHUNK_BITS = 14, CHUNK_ITEMS = 1 << CHUNK_BITS };

typedef struct {
  char **chunks;
  size_t item_size;
  uint32_t limit;
  _Atomic uint32_t count;
} stable_list;

#define STABLE_LIST(type, most) \
  { .item_size = sizeof(type), .limit = (most) }

static inline void *list_at(const stable_list *list, uint32_t index) {
  return list->chunks[index >> CHUNK_BITS] + (index % CHUNK_ITEMS) * list->item_size;
}

// The acquire pairs with list_add's release.
static inline uint32_t list_count(const stable_list *list) {
  return atomic_load_explicit(&list->count, memory_order_acquire);
}

// Copies the item to the end. False at the list's limit, or with no memory.
bool list_add(stable_list *list, const void *item, uint32_t *index);

// --- A map between numbers that are not 0

typedef struct {
  _Alignas(16) _Atomic uint64_t key;
  _Atomic uint64_t value;
} map_slot;

typedef struct {
  // The slots' address plus the shift that turns a hash into an index, so that one load gives both.
  _Atomic uintptr_t table;
  size_t used;
} stable_map;

enum { MAP_SHIFT_MASK = 63 };
#define GOLDEN_MULTIPLIER UINT64_C(0x9e3779b97f4a7c15)

ALWAYS_INLINE map_slot *slots_of(uintptr_t table) {
  return (map_slot *)(table & ~(uintptr_t)MAP_SHIFT_MASK);
}

// The key's slot, or the free one where it belongs. The acquires pair with map_put's releases.
ALWAYS_INLINE map_slot *map_slot_in(uintptr_t table, uint64_t key, bool *found) {
  map_slot *slots = slots_of(table);
  size_t index = (size_t)(key * GOLDEN_MULTIPLIER >> (table & MAP_SHIFT_MASK));
  for (;; index = (index + 1) & (size_t)(UINT64_MAX >> (table & MAP_SHIFT_MASK))) {
    uint64_t held = atomic_load_explicit(&slots[index].key, memory_order_acquire);
    *found = held == key;
    if (likely(*found) || held == 0) return &slots[index];
  }
}

// 0 if the key is absent. Without the lock, also now and then if it is not: an outgrown table reads as zeros.
ALWAYS_INLINE uint64_t map_get(const stable_map *map, uint64_t key) {
  bool found;
  map_slot *slot = map_slot_in(atomic_load_explicit(&map->table, memory_order_acquire), key, &found);
  return likely(found) ? atomic_load_explicit(&slot->value, memory_order_acquire) : 0;
}

bool map_start(stable_map *map);

// False with no memory, which cannot happen to a key that is present.
bool map_put(stable_map *map, uint64_t key, uint64_t value);
