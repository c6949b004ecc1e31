// Stores stacks under their ids, and reads them back.

#include "track/stacks/chains.h"

enum { MOST_STACKS = 1 << STACK_ID_BITS, MOST_LINKS = 1 << 27 };

typedef struct {
  chain_link outer;
  uint32_t site;
} link;

typedef struct {
  chain_link innermost;
  _Atomic uint32_t depth;  // its release publishes `innermost` to the acquire in read_chain
} chain;

stable_map chain_ids;

static stable_list links = STABLE_LIST(link, MOST_LINKS);
static stable_list chains = STABLE_LIST(chain, MOST_STACKS);

bool chains_start(void) {
  uint32_t index;
  return map_start(&chain_ids) && list_add(&links, &(link){0}, &index) &&
         list_add(&chains, &(chain){0}, &index) && chains_reserve() == STACK_OURS;
}

chain_link chains_link(chain_link outer, site_step step) {
  chain_link added;
  return list_add(&links, &(link){outer, step_site(step)}, &added) ? added : NO_LINK;
}

stack_id chains_reserve(void) {
  stack_id id;
  return list_add(&chains, &(chain){0}, &id) ? id : STACK_UNKNOWN;
}

void chains_fill(stack_id id, uint64_t hash, chain_link innermost, size_t depth) {
  chain *stack = list_at(&chains, id);
  stack->innermost = innermost;
  atomic_store_explicit(&stack->depth, (uint32_t)depth, memory_order_release);
  if (chains_find(hash) == STACK_UNKNOWN) map_put(&chain_ids, hash | 1, id);
}

uint32_t stacks_count(void) {
  return list_count(&chains);
}

typedef struct {
  chain_link next;
  size_t left;
  uint32_t site;
} reader;

static reader read_chain(stack_id id) {
  chain *stack = list_at(&chains, id);
  size_t depth = atomic_load_explicit(&stack->depth, memory_order_acquire);
  return (reader){.next = depth ? stack->innermost : NO_LINK, .left = depth};
}

static bool next_site(reader *reading) {
  if (reading->left == 0) return false;
  const link *at = list_at(&links, reading->next);
  *reading = (reader){at->outer, reading->left - 1, at->site};
  return true;
}

size_t stacks_read(stack_id id, stack_frame *frames, size_t room, bool *cut) {
  size_t count = 0;
  *cut = true;
  for (reader reading = read_chain(id); next_site(&reading);) {
    if (reading.site != SITE_NULL) {
      if (count == room) break;
      frames[count++] = site_frame(reading.site);
    }
    *cut = !site_ends_stack(reading.site);
  }
  return count;
}

bool chains_equal(stack_id id, const uintptr_t *pcs, size_t count) {
  reader reading = read_chain(id);
  if (reading.left != count) return false;
  for (size_t i = 0; next_site(&reading); i++) {
    if (site_pc(reading.site) != pcs[i]) return false;
  }
  return true;
}
