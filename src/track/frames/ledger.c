#include "track/frames/ledger.h"

#include <string.h>

#include "os/os.h"
#include "track/frames/memory.h"

enum { SHELF_BITS = 10, SHELF_SITES = 1 << SHELF_BITS, SHELF_COUNT = 1 << (STACK_ID_BITS - SHELF_BITS) };

static struct {
  ledger_site **shelves;
  uint32_t first_active;
  uint64_t slow_cycles;
  int64_t live_bytes;  // as the last frame ended
} ledger;

bool ledger_start(void) {
  ledger.first_active = LAST_ACTIVE;
  ledger.shelves = frames_memory_take(SHELF_COUNT * sizeof(ledger_site *));
  return ledger.shelves;
}

ledger_site *ledger_find(stack_id stack) {
  ledger_site *shelf = ledger.shelves[stack >> SHELF_BITS];
  return likely(shelf) ? &shelf[stack % SHELF_SITES] : NULL;
}

COLD static ledger_site *add_shelf(stack_id stack) {
  size_t bytes = SHELF_SITES * sizeof(ledger_site);
  ledger_site *shelf = ledger.shelves[stack >> SHELF_BITS] = frames_memory_take(bytes);
  // A site is read before it is written, which would fault each page twice. A small program stays on one
  // shelf.
  if (shelf && stack >= SHELF_SITES)
    os_populate((void *)round_up((uintptr_t)shelf, os_page_size()),
                round_down(bytes - os_page_size(), os_page_size()));
  return ledger_find(stack);
}

ALWAYS_INLINE void book(ledger_site *site, event_kind kind, uint64_t size) {
  if (kind == EVENT_ALLOCATED) {
    site->allocated_bytes += size;
    int64_t added = (int64_t)(++site->allocations - site->frees);
    site->most_added = added > site->most_added ? added : site->most_added;
    uint32_t first_size = site->only_size ? site->only_size : (uint32_t)size;
    site->only_size = first_size == size ? first_size : MIXED_SIZES;
  } else if (unlikely(kind == EVENT_POOLED)) {
    site->only_size = MIXED_SIZES;
  } else {
    uint64_t young = kind == EVENT_DIED_YOUNG;
    site->frees++;
    site->freed_bytes += size;
    site->young_blocks += young;
    site->young_bytes += size & -young;
  }
}

void ledger_book(const ledger_event *events, size_t count) {
  for (const ledger_event *event = events; event < events + count; event++) {
    stack_id stack = *event & ((1 << STACK_ID_BITS) - 1);
    event_kind kind = *event >> STACK_ID_BITS & ((1 << EVENT_KIND_BITS) - 1);
    uint64_t amount = *event >> EVENT_AMOUNT_SHIFT;
    if (unlikely(stack == STACK_OURS)) {
      if (kind == EVENT_SLOW_PATH) ledger.slow_cycles += amount;
      continue;
    }
    ledger_site *site = ledger_find(stack);
    if (unlikely(!site) && !(site = add_shelf(stack))) continue;
    if (unlikely(!site->next_active)) {
      site->next_active = ledger.first_active;
      ledger.first_active = stack + 1;
    }
    book(site, kind, amount);
  }
}

uint32_t ledger_first_active(void) {
  return ledger.first_active;
}

capture_frame_site ledger_site_in_frame(const ledger_site *site, stack_id stack) {
  return (capture_frame_site){
      .site = stack,
      .allocations = site->allocations,
      .allocated_bytes = site->allocated_bytes,
      .frees = site->frees,
      .freed_bytes = site->freed_bytes,
      .kept_blocks = not_negative((int64_t)(site->allocations - site->young_blocks)),
      .kept_bytes = not_negative((int64_t)(site->allocated_bytes - site->young_bytes))};
}

capture_period ledger_sums(void) {
  capture_period sums = {.slow_ns = ledger.slow_cycles};
  for (uint32_t link = ledger.first_active; link != LAST_ACTIVE; link = ledger_find(link - 1)->next_active) {
    capture_frame_site did = ledger_site_in_frame(ledger_find(link - 1), link - 1);
    sums.allocations += did.allocations;
    sums.allocated_bytes += did.allocated_bytes;
    sums.frees += did.frees;
    sums.freed_bytes += did.freed_bytes;
    sums.kept_blocks += did.kept_blocks;
    sums.kept_bytes += did.kept_bytes;
  }
  sums.live_bytes = not_negative(ledger.live_bytes + (int64_t)(sums.allocated_bytes - sums.freed_bytes));
  return sums;
}

uint64_t ledger_recent_allocations(const ledger_site *site, uint32_t second) {
  if (site->second == second) return site->use.recent_allocations;
  return site->second + 1 == second ? site->this_second : 0;
}

static void add_to_use(ledger_site *site, uint32_t second) {
  site_totals *use = &site->use;
  use->allocations += site->allocations;
  use->allocated_bytes += site->allocated_bytes;
  use->frees += site->frees;
  use->kept_blocks += ledger_site_in_frame(site, 0).kept_blocks;
  use->frames += site->allocations > 0;
  raise_to(&use->peak_blocks, not_negative(site->live_blocks + site->most_added));
  raise_to(&use->peak_frame_bytes, site->allocated_bytes);
  use->recent_allocations = ledger_recent_allocations(site, second);
  site->this_second = (site->second == second ? site->this_second : 0) + (uint32_t)site->allocations;
  site->second = second;
}

static void settle(ledger_site *site, uint64_t index) {
  int64_t change = (int64_t)(site->allocated_bytes - site->freed_bytes);
  uint64_t before = not_negative(site->live_bytes);
  ledger.live_bytes += change;
  site->live_bytes += change;
  site->live_blocks += (int64_t)(site->allocations - site->frees);
  uint64_t after = not_negative(site->live_bytes);
  if (after != before) trend_note(&site->trend, index, before, after);
  if (after > site->use.high_bytes) {
    site->use.high_bytes = after;
    site->use.high_blocks = not_negative(site->live_blocks);
  }
  memset(site, 0, offsetof(ledger_site, only_size));
  site->next_active = 0;
}

void ledger_end_frame(uint64_t index, uint32_t second) {
  while (ledger.first_active != LAST_ACTIVE) {
    ledger_site *site = ledger_find(ledger.first_active - 1);
    ledger.first_active = site->next_active;
    add_to_use(site, second);
    settle(site, index);
  }
  ledger.slow_cycles = 0;
}

void ledger_forget_past(void) {
  for (stack_id stack = 0; stack < stacks_count(); stack++) {
    ledger_site *site = ledger_find(stack);
    if (!site) continue;
    site->use = (site_totals){0};
    site->this_second = 0;
    trend_restart(&site->trend);
  }
}
