#include "track/check/locate.h"

#include "heap/heap.h"
#include "heap/tool.h"
#include "os/probe.h"
#include "track/check/damage.h"

// The latest big blocks to be released; a small one is remembered by its slot. The heap's tool lock guards
// them.
enum { GRAVES = 1024 };
BIG_TABLE struct {
  size_t count;
  misuse blocks[GRAVES];
} locate_graves;

char *locate_small_slot(const void *address) {
  size_t slot_bytes = class_bytes(page_map_class(address));
  return (char *)address - (size_t)((const char *)address - page_map_span(address)->base) % slot_bytes;
}

static bool starts_run_at(uintptr_t base, const void *block, checked *it) {
  const run *big = heap_find_big_block((const void *)base);
  return big && big_view(big, it) && it->block == block;
}

bool locate_block(const void *block, checked *it) {
  size_class cls = page_map_class(block);
  if (cls) return view_trusted(locate_small_slot(block), class_bytes(cls), it) && it->block == block;
  uintptr_t address = (uintptr_t)block;
  if (address % MIN_ALIGNMENT) return false;
  if (starts_run_at(round_down(address, PAGE_BYTES), block, it)) return true;
  if (os_page_size() > PAGE_BYTES && starts_run_at(round_down(address, os_page_size()), block, it))
    return true;
  // A widely aligned block lies one alignment into its run.
  for (size_t front = PAGE_BYTES; front && front < address && address % front == 0; front *= 2) {
    if (starts_run_at(address - front, block, it)) return true;
  }
  return false;
}

typedef struct {
  uintptr_t address;
  checked *it;
  bool found;
} search;

static void try_run(uintptr_t start, size_t size, const run *blocks, void *context) {
  search *self = context;
  if (self->found || !blocks || blocks->use == RUN_SPAN) return;
  size_t before = blocks->use == RUN_MAPPING ? os_page_size() : 0;
  if (self->address - (start - before) < size + before) self->found = big_view(blocks, self->it);
}

bool locate_around(const void *address, checked *it) {
  size_class cls = page_map_class(address);
  if (cls) return view_trusted(locate_small_slot(address), class_bytes(cls), it);
  search self = {(uintptr_t)address, it, false};
  heap_walk(try_run, &self);
  return self.found;
}

void locate_bury(const checked *it) {
  thread_cache *cache;
  if (!heap_tool_enter(&cache)) return;
  locate_graves.blocks[locate_graves.count++ % GRAVES] = misuse_of(it, CAPTURE_DOUBLE_FREE, it->block);
  it->big->owner = NULL;
  heap_tool_leave(cache);
}

static bool exhume(const void *block, misuse *found) {
  thread_cache *cache;
  if (!heap_tool_enter(&cache)) return false;
  bool known = false;
  for (size_t age = 1; age <= min_size(locate_graves.count, GRAVES) && !known; age++) {
    const misuse *grave = &locate_graves.blocks[(locate_graves.count - age) % GRAVES];
    known = grave->block == block;
    if (known) *found = *grave;
  }
  heap_tool_leave(cache);
  return known;
}

// A slot whose span has gone back to the heap keeps its head until the pages are used again.
static bool read_old_head(const char *block, misuse *found) {
  char *slot = (char *)block - FRONT_BYTES;
  os_forget_readable();
  if ((uintptr_t)block % MIN_ALIGNMENT || !os_readable((uintptr_t)slot)) return false;
  checked it = small_view(slot, SMALL_SIZE_MAX);
  if (state_of(&it) != RELEASED || it.block != block ||
      load_word(block - SENTINEL_BYTES) != WORD_OF(SENTINEL_BYTE))
    return false;
  // The slot's size is lost, so the record has to be searched for.
  for (size_class cls = class_of_bytes(min_size(it.size + CHECK_EXTRA_BYTES, SMALL_SIZE_MAX));
       cls < CLASS_COUNT; cls++) {
    it.record = small_record(slot, class_bytes(cls));
    if (os_readable((uintptr_t)it.record) && record_is_freed(&it)) break;
    it.record = NULL;
  }
  block_record none = {0};
  if (!it.record) it.record = &none;
  *found = misuse_of(&it, CAPTURE_DOUBLE_FREE, block);
  return true;
}

void locate_report_bad_free(const void *pointer, unsigned noticed, stack_id stack) {
  misuse found = {.kind = CAPTURE_WILD_FREE, .address = pointer};
  checked it;
  bool in_slot = locate_around(pointer, &it);
  if (in_slot && it.block == pointer) {
    found = misuse_of(&it, CAPTURE_DOUBLE_FREE, pointer);
  } else if (!exhume(pointer, &found) && !read_old_head(pointer, &found)) {
    if (in_slot) found = misuse_of(&it, CAPTURE_INTERIOR_FREE, pointer);
    // An overrun may have wiped out all that was known of a live block.
    if (!in_slot && page_map_class(pointer) &&
        damage_blame_neighbour(locate_small_slot(pointer), noticed, stack))
      return;
  }
  found.noticed = (uint8_t)noticed;
  found.stack = stack;
  errors_report(&found);
}
