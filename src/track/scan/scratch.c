#include "track/scan/scratch.h"

#include <string.h>

#include "heap/faults.h"
#include "os/os.h"

#define FIRST_CHUNK_BYTES MIB
#define CHUNK_BYTES (8 * MIB)

void *scratch_take(scratch *memory, size_t size) {
  size = round_up(size, sizeof(scratch_chunk));
  if (!memory->chunks || size > memory->left) {
    size_t chunk_bytes =
        round_up(size + sizeof(scratch_chunk), memory->chunks ? CHUNK_BYTES : FIRST_CHUNK_BYTES);
    scratch_chunk *chunk = os_map(NULL, chunk_bytes);
    if (!chunk) {
      memory->exhausted = true;
      return NULL;
    }
    // The scan of a large heap jumps all over its tables.
    bool is_large = chunk_bytes > CHUNK_BYTES;
    if (is_large || (memory->chunks && faults_choose_huge(PAGES_CHEAPEST)))
      os_use_huge_pages(chunk, chunk_bytes, true);
    *chunk = (scratch_chunk){memory->chunks, chunk_bytes};
    memory->chunks = chunk;
    memory->next = (char *)(chunk + 1);
    memory->left = chunk_bytes - sizeof *chunk;
  }
  memory->left -= size;
  memory->next += size;
  return memory->next - size;
}

void scratch_release(scratch *memory) {
  for (scratch_chunk *chunk = memory->chunks, *next; chunk; chunk = next) {
    next = chunk->next;
    os_unmap(chunk, chunk->size);
  }
  *memory = (scratch){0};
}

bool scratch_grow(scratch *memory, void **items, size_t *room, size_t item_size) {
  enum { FIRST_ROOM = 64, GROWTH = 4 };
  size_t wanted = max_size(GROWTH * *room, FIRST_ROOM);
  void *grown = scratch_take(memory, wanted * item_size);
  if (!grown) return false;
  if (*room) memcpy(grown, *items, *room * item_size);
  *items = grown;
  *room = wanted;
  return true;
}

typedef struct numbered_key {
  uint64_t key;
  uint32_t number;  // 0 in a free slot
} numbered_key;

static numbered_key *slot_for(const key_numbers *numbers, uint64_t key) {
  size_t index = (size_t)(key * UINT64_C(0x9e3779b97f4a7c15) >> (64 - numbers->bits));
  while (numbers->slots[index].number && numbers->slots[index].key != key) {
    index = (index + 1) & (((size_t)1 << numbers->bits) - 1);
  }
  return &numbers->slots[index];
}

static bool widen(scratch *memory, key_numbers *numbers) {
  enum { FIRST_BITS = 8 };
  key_numbers wider = {.bits = numbers->slots ? numbers->bits + 1 : FIRST_BITS, .count = numbers->count};
  wider.slots = scratch_take(memory, sizeof(numbered_key) << wider.bits);
  if (!wider.slots) return false;
  for (size_t index = 0; numbers->slots && index < (size_t)1 << numbers->bits; index++) {
    if (numbers->slots[index].number) *slot_for(&wider, numbers->slots[index].key) = numbers->slots[index];
  }
  *numbers = wider;
  return true;
}

uint32_t key_number(scratch *memory, key_numbers *numbers, uint64_t key) {
  if (numbers->count >= (size_t)1 << numbers->bits >> 1 && !widen(memory, numbers)) return 0;
  numbered_key *slot = slot_for(numbers, key);
  if (!slot->number) *slot = (numbered_key){key, ++numbers->count};
  return slot->number;
}

static void sift_down(address_range *items, size_t at, size_t count) {
  address_range sinking = items[at];
  for (size_t child; (child = 2 * at + 1) < count; at = child) {
    if (child + 1 < count && items[child + 1].start > items[child].start) child++;
    if (items[child].start <= sinking.start) break;
    items[at] = items[child];
  }
  items[at] = sinking;
}

// A heapsort, because qsort allocates.
void ranges_sort(address_ranges *ranges) {
  address_range *items = ranges->items;
  for (size_t at = ranges->count / 2; at-- > 0;) sift_down(items, at, ranges->count);
  for (size_t count = ranges->count; count-- > 1;) {
    address_range last = items[0];
    items[0] = items[count];
    items[count] = last;
    sift_down(items, 0, count);
  }
}
