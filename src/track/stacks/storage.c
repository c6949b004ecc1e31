// The stack tables' memory, and the lists and maps made of it.

#include "track/stacks/storage.h"

#include <string.h>

#include "heap/faults.h"
#include "os/message.h"
#include "os/os.h"
#include "track/stacks/stacks.h"

#define FIRST_BLOCK_BYTES (1 * MIB)
#define LARGEST_BLOCK_BYTES (16 * MIB)
enum { MOST_RANGES = 256, FIRST_MAP_BITS = 12, HASH_BITS = 64, ALIGNMENT = 16 };

static struct {
  char *start;
  size_t size;
} ranges[MOST_RANGES];
static _Atomic size_t range_count;

static char *block_next;
static size_t block_left;
static size_t block_size;

static bool out_of_room(void) {
  static bool said;
  if (!said) complain("no room to remember more stacks; blocks from new ones will have none");
  said = true;
  return false;
}

static void *map_range(size_t size) {
  size_t count = load_relaxed(&range_count);
  char *start = count < MOST_RANGES ? os_map(NULL, size) : NULL;
  if (!start) {
    out_of_room();
    return NULL;
  }
  ranges[count].start = start;
  ranges[count].size = size;
  // Pairs with the acquire in stacks_each_own_range.
  atomic_store_explicit(&range_count, count + 1, memory_order_release);
  return start;
}

void stacks_each_own_range(void (*visit)(uintptr_t start, size_t size, void *context), void *context) {
  size_t count = atomic_load_explicit(&range_count, memory_order_acquire);
  for (size_t i = 0; i < count; i++) visit((uintptr_t)ranges[i].start, ranges[i].size, context);
}

void *storage_take(size_t size) {
  size = round_up(size, ALIGNMENT);
  if (size > block_left) {
    size_t wanted = block_size ? min_size(2 * block_size, LARGEST_BLOCK_BYTES) : FIRST_BLOCK_BYTES;
    wanted = max_size(wanted, round_up(size, FIRST_BLOCK_BYTES));
    char *block = map_range(wanted);
    if (!block) return NULL;
    if (wanted >= os_huge_page_size() && faults_choose_huge(PAGES_CHEAPEST))
      os_use_huge_pages(block, wanted, true);
    block_next = block;
    block_left = block_size = wanted;
  }
  block_left -= size;
  block_next += size;
  return block_next - size;
}

bool list_add(stable_list *list, const void *item, uint32_t *index) {
  uint32_t count = load_relaxed(&list->count);
  if (count == list->limit) return out_of_room();
  if (!list->chunks) list->chunks = storage_take((list->limit / CHUNK_ITEMS + 1) * sizeof *list->chunks);
  if (!list->chunks) return false;
  char **chunk = &list->chunks[count >> CHUNK_BITS];
  if (!*chunk) *chunk = storage_take(CHUNK_ITEMS * list->item_size);
  if (!*chunk) return false;
  memcpy(list_at(list, count), item, list->item_size);
  *index = count;
  atomic_store_explicit(&list->count, count + 1, memory_order_release);
  return true;
}

static uintptr_t new_table(unsigned bits) {
  void *slots = map_range(sizeof(map_slot) << bits);
  return slots ? (uintptr_t)slots | (HASH_BITS - bits) : 0;
}

static unsigned bits_of(uintptr_t table) {
  return HASH_BITS - (unsigned)(table & MAP_SHIFT_MASK);
}

bool map_start(stable_map *map) {
  store_relaxed(&map->table, new_table(FIRST_MAP_BITS));
  return load_relaxed(&map->table) != 0;
}

static void fill_slot(map_slot *slot, uint64_t key, uint64_t value) {
  atomic_store_explicit(&slot->value, value, memory_order_release);
  atomic_store_explicit(&slot->key, key, memory_order_release);
}

// The old table stays mapped for readers that are still in it, but its pages go back.
static bool grow(stable_map *map) {
  uintptr_t old = load_relaxed(&map->table);
  uintptr_t table = new_table(bits_of(old) + 1);
  if (!table) return false;
  map_slot *slots = slots_of(old);
  size_t count = (size_t)1 << bits_of(old);
  // A slot is read before it is written, which would fault each page twice.
  faults_take((char *)slots_of(table), 2 * count * sizeof *slots, PAGES_CHEAPEST);
  for (size_t i = 0; i < count; i++) {
    uint64_t key = load_relaxed(&slots[i].key);
    bool found;
    if (key) fill_slot(map_slot_in(table, key, &found), key, load_relaxed(&slots[i].value));
  }
  atomic_store_explicit(&map->table, table, memory_order_release);
  os_discard(slots, count * sizeof *slots);
  return true;
}

bool map_put(stable_map *map, uint64_t key, uint64_t value) {
  bool found;
  map_slot *slot = map_slot_in(load_relaxed(&map->table), key, &found);
  if (!found) {
    if (map->used >= (size_t)1 << (bits_of(load_relaxed(&map->table)) - 1)) {
      if (!grow(map)) return false;
      slot = map_slot_in(load_relaxed(&map->table), key, &found);
    }
    map->used++;
  }
  fill_slot(slot, key, value);
  return true;
}
