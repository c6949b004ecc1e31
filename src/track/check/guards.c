#include "track/check/guards.h"

#include "heap/heap.h"
#include "heap/tool.h"
#include "track/check/damage.h"
#include "track/check/locate.h"
#include "track/tracker.h"

// A mapping has a spare page on each side of the whole pages that were asked for.
static size_t data_bytes(const checked *it) {
  return (size_t)(it->block - it->slot) + it->room;
}

static char *guard_page(char *base, size_t data, guard_side side) {
  return side == GUARD_AT_END ? base + data : base - os_page_size();
}

run *guards_map(size_t size, size_t alignment, guard_side side) {
  size_t page = os_page_size();
  if (alignment > page || size > PTRDIFF_MAX / 2) return NULL;
  size_t room = round_up(max_size(size, 1), alignment);
  size_t data = round_up(side == GUARD_AT_END ? room : size + SENTINEL_BYTES, page);
  run *mapping = heap_tool_map(data);
  if (!mapping) return NULL;
  if (!os_protect(guard_page(mapping->base, data, side), page, false)) {
    heap_free(mapping->base);
    return NULL;
  }
  big_note *note = note_of(mapping);
  note->room = side == GUARD_AT_END ? room : data;
  note->front = data - note->room;
  note->guard = (uint8_t)side;
  return mapping;
}

// Closing the spare pages too makes one mapping of the two.
size_t guards_close(const checked *it) {
  size_t page = os_page_size();
  size_t data = data_bytes(it);
  // A sweep that found the block live may still be reading its sentinels, and holds this lock until it is
  // done.
  thread_cache *cache;
  if (tracker_will_report() && heap_tool_enter(&cache)) {
    heap_tool_leave(cache);
    os_protect(it->slot - page, data + 2 * page, false);
  }
  return data + page;
}

bool guards_explain_fault(const siginfo_t *details, const void *context) {
  char *address = details->si_addr;
  checked it;
  if (details->si_code != SEGV_ACCERR || os_interrupted_frame(context).pc == (uintptr_t)address ||
      !locate_around(address, &it) || guard_of(&it) == UNGUARDED) {
    return false;
  }
  size_t page = os_page_size();
  char *start = guard_page(it.slot, data_bytes(&it), guard_of(&it));
  size_t size = page;
  unsigned kind = address < it.block ? CAPTURE_UNDERRUN : CAPTURE_OVERRUN;
  if (state_of(&it) != LIVE) {
    start = it.slot - page;
    size = data_bytes(&it) + 2 * page;
    kind = CAPTURE_USE_AFTER_FREE;
  }
  // The program may have protected a page of its own block.
  if ((size_t)(address - start) >= size || !os_protect(start, size, true)) return false;
  misuse found = misuse_of(&it, kind, address);
  found.noticed = os_fault_was_write(context) ? CAPTURE_AT_WRITE : CAPTURE_AT_READ;
  found.stack = stacks_interrupted(context);
  errors_report(&found);
  return true;
}
