// Whole walks by the unwinder. Everything here is touched under the tables' lock.

#include "track/stacks/plain.h"

#include <string.h>

#include "os/loader.h"
#include "os/message.h"
#include "os/probe.h"
#include "track/stacks/chains.h"
#include "track/stacks/tables_lock.h"

#define EARLY_COPIES_BYTES (16 * MIB)
#define LARGEST_EARLY_COPY_BYTES (256 * KIB)
enum { DIFFERENCES_SHOWN = 5 };

typedef struct request {
  os_frame first;
  bool exact;
  stack_id id;
  unwind_copy copy;  // of an early stack
  struct request *next;
} request;

static size_t depth_limit;
static enum { UNWINDER_AWAITED, UNWINDER_LOADED, UNWINDER_MISSING } unwinder;
static request *early;
static size_t early_bytes;
static _Atomic uint64_t compared, different;

void plain_start(size_t max_depth) {
  depth_limit = max_depth;
}

static size_t unwind(const request *asked, uintptr_t *pcs) {
  pcs[0] = asked->first.pc;
  if (unwinder != UNWINDER_LOADED) return 1;
  return os_unwind_stack(&asked->first, asked->exact, asked->copy.bytes ? &asked->copy : NULL, pcs,
                         depth_limit);
}

// Fills the request's id, or finds or makes one if it has none.
static void remember(void *argument) {
  request *asked = argument;
  uintptr_t pcs[STACK_DEPTH_LIMIT];
  site_step steps[STACK_DEPTH_LIMIT];
  size_t count = unwind(asked, pcs);
  bool exact = asked->exact;
  for (size_t i = 0; i < count; i++) {
    steps[i] = sites_learn(pcs[i] | (exact ? SITE_EXACT : 0));
    if (!steps[i]) return;
    exact = steps[i] & STEP_SIGNAL;
  }
  uint64_t hash = 0;
  for (size_t i = count; i-- > 0;) hash = chain_hash(hash, steps[i]);
  if (asked->id == STACK_UNKNOWN && (asked->id = chains_find(hash)) != STACK_UNKNOWN) return;

  chain_link innermost = NO_LINK;
  for (size_t i = count; i-- > 0;) {
    innermost = chains_link(innermost, steps[i]);
    if (innermost == NO_LINK) return;
  }
  if (asked->id == STACK_UNKNOWN) asked->id = chains_reserve();
  if (asked->id != STACK_UNKNOWN) chains_fill(asked->id, hash, innermost, count);
}

stack_id plain_stack(const os_frame *first, bool exact) {
  request asked = {.first = *first, .exact = exact};
  with_unwinder(remember, &asked);
  return asked.id;
}

static void compare(void *argument) {
  const request *asked = argument;
  uintptr_t pcs[STACK_DEPTH_LIMIT];
  size_t count = unwind(asked, pcs);
  atomic_fetch_add_explicit(&compared, 1, memory_order_relaxed);
  if (chains_equal(asked->id, pcs, count)) return;
  if (atomic_fetch_add_explicit(&different, 1, memory_order_relaxed) < DIFFERENCES_SHOWN) {
    complain("stack %u differs from a plain unwind of %zu frames from %p", asked->id, count, (void *)pcs[0]);
  }
}

void plain_verify(const os_frame *first, stack_id id) {
  with_unwinder(compare, &(request){.first = *first, .id = id});
}

stack_verdict stacks_verdict(void) {
  return (stack_verdict){load_relaxed(&compared), load_relaxed(&different)};
}

// As much as can be read above the stack pointer. At this stage that is nearly always the first thread's.
static size_t size_to_copy(uintptr_t sp) {
  size_t most = min_size(os_first_stack_end() - sp, LARGEST_EARLY_COPY_BYTES);
  size_t size = 0;
  while (size < most && os_readable(sp + size)) size = round_up(sp + size + 1, OS_PROBE_BYTES) - sp;
  return min_size(size, most);
}

static void copy_or_remember(void *argument) {
  request *asked = argument;
  if (unwinder != UNWINDER_AWAITED) {
    remember(asked);
    return;
  }
  size_t size = size_to_copy(asked->first.sp);
  if (early_bytes + size > EARLY_COPIES_BYTES) return;
  request *kept = storage_take(sizeof *kept + size);
  if (!kept || (asked->id = chains_reserve()) == STACK_UNKNOWN) return;
  early_bytes += size;
  *kept = *asked;
  kept->copy = (unwind_copy){asked->first.sp, size, memcpy(kept + 1, (const void *)asked->first.sp, size)};
  kept->next = early;
  early = kept;
}

stack_id plain_early_stack(const os_frame *first, bool exact) {
  request asked = {.first = *first, .exact = exact};
  with_unwinder(copy_or_remember, &asked);
  return asked.id;
}

static void complete(void *loaded) {
  unwinder = *(bool *)loaded ? UNWINDER_LOADED : UNWINDER_MISSING;
  if (unwinder == UNWINDER_LOADED) sites_use_unwinder();
  for (; early; early = early->next) remember(early);
}

void plain_complete_early(bool loaded) {
  with_unwinder(complete, &loaded);
}
