#include "track/check/sample.h"

#include "os/os.h"
#include "track/tracker.h"

sample_rules sampling;

// A guarded block costs a page, and as much time as a few hundred others. The budget is counted in turns
// rather than by a clock, so that a run under a debugger repeats.
enum {
  FIRST_BLOCKS = 4,
  TURNS_PER_FIRST_BLOCK = 16,
  FIRST_BLOCKS_AT_ONCE = 1024,
  TURNS_PER_LATER_BLOCK = 64,
  BYTES_PER_BLOCK = 64 * KIB,  // a larger one counts as several, for its page faults
  MOST_BLOCKS_CHARGED = 64,
  // Blocks that are never freed would use up a fixed allowance while the game starts.
  FIRST_ALLOWANCE = 2048,
  TURNS_PER_ALLOWANCE = 64,
  KEPT_FOR_FIRST_BLOCKS = 256,
};

// A guarded block takes two mappings. A quarter of them all are left to the program, and a sample takes at
// most a quarter of the rest.
enum { MAPPINGS_PER_BLOCK = 2, PROGRAMS_SHARE = 4, SAMPLES_SHARE = 4 };

static bool takes_sample;
static unsigned side_option;
static size_t mapped_limit;
static _Atomic size_t mapped;
static _Atomic uint64_t turns, first_paid_until, later_paid_until, missed;

bool sample_start(const option_values *options) {
  const option_range *range = &options->guard_pages;
  sampling.guarded_by_stack = os_map_sparse((size_t)1 << STACK_ID_BITS);
  takes_sample = !range->is_given;
  store_relaxed(&sampling.wanted_by_stack, takes_sample ? FIRST_BLOCKS : 0);
  sampling.least = range->least;
  sampling.sizes = range->end - range->least;
  side_option = options->guard_side;
  size_t mappings = os_mapping_limit();
  mapped_limit = (mappings - mappings / PROGRAMS_SHARE) / MAPPINGS_PER_BLOCK;
  return sampling.guarded_by_stack;
}

uint64_t sample_take_turn(void) {
  if (takes_sample && !load_relaxed(&sampling.wanted_by_stack))
    store_relaxed(&sampling.wanted_by_stack, FIRST_BLOCKS);
  return atomic_fetch_add_explicit(&turns, 1, memory_order_relaxed);
}

// Threads that race here overspend a little.
static bool pay(_Atomic uint64_t *paid_until, uint64_t price, uint64_t credit) {
  uint64_t now = load_relaxed(&turns);
  uint64_t paid = load_relaxed(paid_until);
  if (paid > now + credit) return false;
  store_relaxed(paid_until, (paid > now ? paid : now) + price);
  return true;
}

static bool can_afford(size_t size, bool is_first) {
  uint64_t taken = load_relaxed(&mapped) + (is_first ? 0 : KEPT_FOR_FIRST_BLOCKS);
  if (taken >= mapped_limit / SAMPLES_SHARE ||
      taken >= FIRST_ALLOWANCE + load_relaxed(&turns) / TURNS_PER_ALLOWANCE)
    return false;
  uint64_t blocks = min_size(1 + size / BYTES_PER_BLOCK, MOST_BLOCKS_CHARGED);
  if (!is_first) return pay(&later_paid_until, blocks * TURNS_PER_LATER_BLOCK, 0);
  return pay(&first_paid_until, blocks * TURNS_PER_FIRST_BLOCK,
             (uint64_t)FIRST_BLOCKS_AT_ONCE * TURNS_PER_FIRST_BLOCK);
}

// Most stray accesses lie past the end.
static guard_side side_for(unsigned number) {
  bool at_start = side_option == GUARD_SIDE_AUTO ? number % FIRST_BLOCKS == FIRST_BLOCKS - 1
                                                 : side_option == GUARD_SIDE_START;
  return at_start ? GUARD_AT_START : GUARD_AT_END;
}

static guard_side choose_for_sample(size_t size, stack_id stack, bool in_turn) {
  _Atomic uint8_t *count = &sampling.guarded_by_stack[stack];
  uint8_t number = load_relaxed(count);
  bool is_first = number < FIRST_BLOCKS;
  if (!takes_sample || !(is_first || in_turn)) return UNGUARDED;
  if (!can_afford(size, is_first)) {
    if (is_first) store_relaxed(&sampling.wanted_by_stack, 0);
    return UNGUARDED;
  }
  store_relaxed(count, (uint8_t)(number == UINT8_MAX ? FIRST_BLOCKS : number + 1));
  return side_for(number);
}

guard_side sample_choose(size_t size, stack_id stack, bool in_turn) {
  guard_side side =
      size - sampling.least < sampling.sizes ? side_for(0) : choose_for_sample(size, stack, in_turn);
  // A filter on system calls may forbid mprotect, and the report has been made by then.
  if (side == UNGUARDED || stack == STACK_OURS || !tracker_will_report()) return UNGUARDED;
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
