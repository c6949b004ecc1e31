// The stacks that have an id. Each is a list of sites that shares its outer part with its neighbours, and is
// found again by a 63-bit hash of those sites.

#pragma once

#include "track/stacks/sites.h"

// The hash is a polynomial, outermost site first, so that a walk can extend its outer frames' hash, and
// can take away the frames that lie beyond the depth limit.
#define CHAIN_BASE UINT64_C(0xd1342543de82ef95)

ALWAYS_INLINE uint64_t chain_hash(uint64_t outer, site_step step) {
  uint64_t spread = (step_site(step) + UINT64_C(1)) * GOLDEN_MULTIPLIER;
  return outer * CHAIN_BASE + (spread ^ spread >> 29);
}

INTERNAL stable_map chain_ids;

// STACK_UNKNOWN if it has none yet.
ALWAYS_INLINE stack_id chains_find(uint64_t hash) {
  return (stack_id)map_get(&chain_ids, hash | 1);
}

// A site and all those outside it.
typedef uint32_t chain_link;
enum { NO_LINK = 0 };

bool chains_start(void);

// The rest need the lock, and give NO_LINK or STACK_UNKNOWN with no room.

chain_link chains_link(chain_link outer, site_step step);

// An id with no frames yet.
stack_id chains_reserve(void);

// Makes `depth` sites from `innermost` outwards the frames of a reserved id.
void chains_fill(stack_id id, uint64_t hash, chain_link innermost, size_t depth);

// Whether the stack's pcs are exactly these.
bool chains_equal(stack_id id, const uintptr_t *pcs, size_t count);
