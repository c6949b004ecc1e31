// Places in the code that stacks pass through, each with the rule that finds its caller.

#pragma once

#include "os/unwind.h"
#include "track/stacks/stacks.h"
#include "track/stacks/storage.h"

// A pc, with the top bit set if it is an interrupted instruction rather than a return address.
typedef uint64_t site_key;
#define SITE_EXACT (UINT64_C(1) << 63)

// All that a walk needs to know of a site, in one word. From the low bits up:
//   16  the caller's stack pointer, in words above the stack pointer or the frame register
//    8  the return address's place, in words below that
//    8  the same for the saved frame register; the return address's again if it is not saved
//    8  the flags below
//   24  the site's index
// Only a plain step has the three distances.
typedef uint64_t site_step;

enum { STEP_PC_SHIFT = 16, STEP_FP_SHIFT = 24, STEP_INDEX_SHIFT = 40 };
#define STEP_PLAIN (UINT64_C(1) << 32)
#define STEP_GENERAL (UINT64_C(1) << 33)  // follow site_rule
#define STEP_UNUSUAL (UINT64_C(1) << 34)  // only the unwinder can go on
#define STEP_END (UINT64_C(1) << 35)
#define STEP_CUT (UINT64_C(1) << 36)
#define STEP_USES_FP (UINT64_C(1) << 37)
#define STEP_SAVES_FP (UINT64_C(1) << 38)
#define STEP_SIGNAL (UINT64_C(1) << 39)
#define STEP_KNOWN (STEP_PLAIN | STEP_GENERAL | STEP_UNUSUAL | STEP_END | STEP_CUT)

// The site of a return address of 0, which ends a stack and is no frame.
enum { SITE_NULL = 0 };

static inline uint32_t step_site(site_step step) {
  return (uint32_t)(step >> STEP_INDEX_SHIFT);
}

INTERNAL stable_map site_steps;

// Goes up when steps are forgotten. Whoever keeps steps must then drop them.
INTERNAL _Atomic uint32_t sites_generation;

// The step is not STEP_KNOWN if the site must be learnt first.
ALWAYS_INLINE site_step sites_find(site_key key) {
  return map_get(&site_steps, key);
}

bool sites_start(void);

// Call with_unwinder. Gives 0 with no room.
site_step sites_learn(site_key key);

// Until this is called every site is learnt as cut. Hold the lock.
void sites_use_unwinder(void);

// Forgets the steps of code that may have gone. Takes the lock.
void sites_review(void);

const unwind_rule *site_rule(uint32_t index);
stack_frame site_frame(uint32_t index);
uintptr_t site_pc(uint32_t index);
bool site_ends_stack(uint32_t index);
