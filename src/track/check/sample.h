// Chooses the blocks that get guard pages. The default sample favours the first few from each stack, and
// keeps to a budget of time and of memory. Any thread may call.

#pragma once

#include "options/options.h"
#include "track/check/layout.h"

// Written at start, but for the atomics, in which a lost update does no harm.
typedef struct {
  _Atomic uint8_t *guarded_by_stack;
  _Atomic uint8_t wanted_by_stack;  // 0 from a refusal until the next turn
  size_t least, sizes;              // the range that is always guarded
} sample_rules;
INTERNAL sample_rules sampling;

// False if there is no memory.
bool sample_start(const option_values *options);

// False if sample_choose would surely say no to a block that is not `in_turn`.
ALWAYS_INLINE bool sample_may_want(size_t size, stack_id stack) {
  return load_relaxed(&sampling.guarded_by_stack[stack]) < load_relaxed(&sampling.wanted_by_stack) ||
         size - sampling.least < sampling.sizes;
}

// One allocation in about this many takes a turn. Gives the turn's number.
enum { ALLOCATIONS_PER_TURN = 256 };
uint64_t sample_take_turn(void);

// Unless this gives UNGUARDED, sample_return must follow.
guard_side sample_choose(size_t size, stack_id stack, bool in_turn);

// Says that a chosen block has been unmapped, or could not be made.
void sample_return(void);

// How many blocks that should have been guarded were not, for want of mappings.
uint64_t sample_missed(void);
