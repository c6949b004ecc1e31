#include "track/check/sample.h"

#include "os/os.h"
#include "track/origin.h"
#include "track/tracker.h"

sample_rules sampling;

// A guarded block costs some 20 microseconds, which is about a tick, and a page of memory.
enum {
  FIRST_BLOCKS = 4,
  TICKS_PER_BLOCK = 64,
  BURST_BLOCKS = 1024,
  BYTES_PER_BLOCK = 64 * KIB,  // a larger one counts as several, for its page faults
  // Blocks that are never freed would use up a fixed allowance while the game starts.
  FIRST_ALLOWANCE = 2048,
  TICKS_PER_ALLOWANCE = 2048,
  KEPT_FOR_FIRST_BLOCKS = 256,
};

// A guarded block takes two mappings, and a quarter of them all are left to the program.
enum { MAPPINGS_PER_BLOCK = 2, PROGRAMS_SHARE = 4 };

static unsigned side_option;
static size_t mapped_limit;
static _Atomic size_t mapped, allowance;
static _Atomic uint64_t paid_until, missed;

bool sample_start(const option_values *options) {
  const option_range *range = &options->guard_pages;
  sampling.guarded_by_stack = os_map_sparse((size_t)1 << STACK_ID_BITS);
  sampling.wanted_by_stack = range->is_given || options->budget ? 0 : FIRST_BLOCKS;
  sampling.least = range->least;
  sampling.sizes = range->end - range->least;
  side_option = options->guard_side;
  size_t mappings = os_mapping_limit();
  mapped_limit = (mappings - mappings / PROGRAMS_SHARE) / MAPPINGS_PER_BLOCK;
  store_relaxed(&allowance, FIRST_ALLOWANCE);
  return sampling.guarded_by_stack;
}

static bool can_afford(size_t size, bool is_first) {
  if (load_relaxed(&mapped) + (is_first ? 0 : KEPT_FOR_FIRST_BLOCKS) >= load_relaxed(&allowance))
    return false;
  uint64_t now = ticks_now();
  uint64_t paid = load_relaxed(&paid_until);
  if (paid < now) paid = now;
  if (paid - now > (uint64_t)TICKS_PER_BLOCK * (is_first ? BURST_BLOCKS : BURST_BLOCKS / 8)) return false;
  store_relaxed(&paid_until,
                paid + TICKS_PER_BLOCK * (1 + min_size(size / BYTES_PER_BLOCK, BURST_BLOCKS / 16)));
  return true;
}

// Most stray accesses lie past the end.
static guard_side side_for(unsigned turn) {
  bool at_start = side_option == GUARD_SIDE_AUTO ? turn % FIRST_BLOCKS == FIRST_BLOCKS - 1
                                                 : side_option == GUARD_SIDE_START;
  return at_start ? GUARD_AT_START : GUARD_AT_END;
}

static guard_side choose_for_sample(size_t size, stack_id stack, bool in_turn) {
  if (!sampling.wanted_by_stack) return UNGUARDED;
  if (in_turn) {
    uint64_t grown = FIRST_ALLOWANCE + ticks_now() / TICKS_PER_ALLOWANCE;
    store_relaxed(&allowance, grown < mapped_limit / 2 ? (size_t)grown : mapped_limit / 2);
  }
  _Atomic uint8_t *count = &sampling.guarded_by_stack[stack];
  uint8_t turn = load_relaxed(count);
  bool is_first = turn < FIRST_BLOCKS;
  if (!(is_first || in_turn) || !can_afford(size, is_first)) return UNGUARDED;
  store_relaxed(count, (uint8_t)(turn == UINT8_MAX ? FIRST_BLOCKS : turn + 1));
  return side_for(turn);
}

guard_side sample_choose(size_t size, stack_id stack, bool in_turn) {
  // A filter on system calls may forbid mprotect, and the report has been made by then.
  if (stack == STACK_OURS || !tracker_will_report()) return UNGUARDED;
  guard_side side =
      size - sampling.least < sampling.sizes ? side_for(0) : choose_for_sample(size, stack, in_turn);
  if (side == UNGUARDED) return side;
  if (atomic_fetch_add_explicit(&mapped, 1, memory_order_relaxed) < mapped_limit) return side;
  sample_return();
  atomic_fetch_add_explicit(&missed, 1, memory_order_relaxed);
  return UNGUARDED;
}

void sample_return(void) {
  atomic_fetch_sub_explicit(&mapped, 1, memory_order_relaxed);
}

uint64_t sample_missed(void) {
  return load_relaxed(&missed);
}
