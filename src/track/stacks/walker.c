// A walk follows the sites' rules outwards until it meets a frame of the last stack. From there on it only
// confirms that the words which the earlier walk read are unchanged. Those loads do not wait for each other,
// and in order they are just the loads a full walk would make, so the result is as exact and as safe.

#include "track/stacks/walker.h"

#include "os/probe.h"
#include "track/stacks/chains.h"
#include "track/stacks/plain.h"
#include "track/stacks/tables_lock.h"

enum { WORD = sizeof(uintptr_t), MOST_READS_PER_FRAME = 3, SPANS_BRIDGED = 64 };

typedef struct {
  site_key key;
  uintptr_t sp;
  uintptr_t fp;
  site_step step;
} frame;

typedef struct {
  frame at;
  uint64_t hash;    // of this frame and all outside it
  chain_link link;  // the same, once a new stack has needed it
  uint16_t reads;   // how many of the walker's reads lead from here outwards
  bool needs_fp;    // whether the frame register's value here decides any of them
} kept_frame;

struct walker {
  kept_frame *innermost;
  kept_frame *kept;  // outermost first, from index 1; index 0 is above every stack
  word_read *reads;  // outermost first
  frame *fresh;      // the frames of this walk, innermost first
  uintptr_t readable_start;
  size_t readable_size;
  bool has_trail;
};

static size_t depth_limit;
static size_t fresh_limit;  // a walk goes past the depth limit, so that it still serves after some returns
static size_t kept_limit;
static uint64_t window_factor;  // CHAIN_BASE to the power of the depth limit

void walker_set_depth(size_t max_depth) {
  depth_limit = max_depth;
  fresh_limit = 2 * max_depth;
  kept_limit = 4 * max_depth;
  window_factor = 1;
  for (size_t i = 0; i < max_depth; i++) window_factor *= CHAIN_BASE;
}

void walker_forget(walker *self) {
  self->innermost = self->kept;
  self->readable_size = 0;
}

walker *walker_create(void) {
  walker *self = storage_take(sizeof *self + CACHE_LINE_BYTES);
  if (!self) return NULL;
  self->fresh = storage_take(fresh_limit * sizeof *self->fresh);
  self->kept = storage_take((kept_limit + 1) * sizeof *self->kept);
  self->reads = storage_take(kept_limit * MOST_READS_PER_FRAME * sizeof *self->reads);
  if (!self->fresh || !self->kept || !self->reads) return NULL;
  self->kept[0].at.sp = UINTPTR_MAX;
  walker_forget(self);
  return self;
}

// --- One step outwards

// Hand-written code can have wrong tables, so a word is read only from memory that is known to be there.
// The known range grows over the stack in use, and starts again on another.
static NOINLINE bool probe(walker *self, uintptr_t low, uintptr_t high) {
  if (low >= high || !os_readable(low) || !os_readable(high - 1)) return false;
  uintptr_t start = round_down(low, OS_PROBE_BYTES);
  uintptr_t end = round_up(high, OS_PROBE_BYTES);
  uintptr_t known_start = self->readable_start;
  uintptr_t known_end = known_start + self->readable_size;
  uintptr_t gap = min_size(end, known_end);
  uintptr_t gap_end = max_size(start, known_start);
  if (excess(gap_end, gap) <= SPANS_BRIDGED * OS_PROBE_BYTES) {
    while (gap < gap_end && os_readable(gap)) gap += OS_PROBE_BYTES;
  }
  if (gap >= gap_end) {
    start = min_size(start, known_start);
    end = max_size(end, known_end);
  }
  self->readable_start = start;
  self->readable_size = end - start;
  return true;
}

ALWAYS_INLINE bool can_read(walker *self, uintptr_t low, uintptr_t high) {
  return likely(low - self->readable_start < self->readable_size &&
                high - self->readable_start <= self->readable_size) ||
         probe(self, low, high);
}

ALWAYS_INLINE const uintptr_t *saved_below(uintptr_t caller_sp, site_step step, unsigned shift) {
  return (const uintptr_t *)caller_sp - (uint8_t)(step >> shift);
}

ALWAYS_INLINE bool plain_step(walker *self, frame *at) {
  site_step step = at->step;
  uintptr_t sp = (step & STEP_USES_FP ? at->fp : at->sp) + (uintptr_t)(uint16_t)step * WORD;
  const uintptr_t *saved_fp = saved_below(sp, step, STEP_FP_SHIFT);
  if (unlikely(sp <= at->sp || !can_read(self, (uintptr_t)saved_fp, sp))) return false;
  uintptr_t fp = *saved_fp;
  at->key = os_code_address(*saved_below(sp, step, STEP_PC_SHIFT));
  at->fp = step & STEP_SAVES_FP ? fp : at->fp;
  at->sp = sp;
  return true;
}

// The words that a general rule reads, with NULL for those it does not.
typedef struct {
  const uintptr_t *loaded, *pc, *fp;
  uintptr_t sp;
} general_places;

static uintptr_t address_of(unwind_place place, const uintptr_t *bases) {
  return bases[place.base] + (uintptr_t)(intptr_t)place.offset;
}

static bool can_read_word(const uintptr_t *word) {
  return (uintptr_t)word % WORD == 0 && os_readable((uintptr_t)word);
}

static bool find_places(const frame *at, general_places *places) {
  const unwind_rule *rule = site_rule(step_site(at->step));
  uintptr_t bases[BASE_COUNT] = {[BASE_SP] = at->sp, [BASE_FP] = at->fp};
  *places = (general_places){.loaded = (const uintptr_t *)address_of(rule->loaded, bases)};
  if (rule->loaded.base != BASE_NONE) {
    if (!can_read_word(places->loaded)) return false;
    bases[BASE_LOADED] = *places->loaded;
  }
  places->sp = address_of(rule->sp, bases);
  places->pc = (const uintptr_t *)address_of(rule->pc, bases);
  places->fp = (const uintptr_t *)address_of(rule->fp, bases);
  return can_read_word(places->pc) && (rule->fp.base == BASE_NONE || can_read_word(places->fp));
}

static NOINLINE bool general_step(frame *at) {
  general_places places;
  // A handler may run on a stack of its own; any other caller is further up.
  if (!find_places(at, &places) || (places.sp <= at->sp && !(at->step & STEP_SIGNAL))) return false;
  at->key = os_code_address(*places.pc) | (at->step & STEP_SIGNAL ? SITE_EXACT : 0);
  at->sp = places.sp;
  if (places.fp) at->fp = *places.fp;
  return true;
}

static void learn(void *argument) {
  frame *at = argument;
  at->step = sites_learn(at->key);
}

// --- The kept stack

static NOINLINE word_read *note_general_reads(const frame *at, const kept_frame *outer, word_read *next) {
  general_places places;
  if (!find_places(at, &places)) return next;
  if (places.fp && outer->needs_fp) *next++ = (word_read){places.fp, *places.fp};
  *next++ = (word_read){places.pc, *places.pc};
  if (places.loaded) *next++ = (word_read){places.loaded, *places.loaded};
  return next;
}

// Puts `count` fresh frames inside `outer`.
ALWAYS_INLINE kept_frame *keep(walker *self, kept_frame *outer, size_t count) {
  word_read *const reads = self->reads;
  word_read *next = reads + outer->reads;
  uint64_t hash = outer->hash;
  bool needs_fp = outer->needs_fp;
  for (const frame *at = self->fresh + count; at-- != self->fresh; outer++) {
    site_step step = at->step;
    bool saves_fp = step & STEP_SAVES_FP;
    if (unlikely(outer == self->kept)) {
      outer[1] = (kept_frame){.at = *at, .hash = hash = chain_hash(hash, step)};
      continue;
    }
    if (likely(step & STEP_PLAIN)) {
      // Most code keeps anything at all in the frame register, so its saved value counts only where needed.
      *next = (word_read){saved_below(outer->at.sp, step, STEP_FP_SHIFT), outer->at.fp};
      next += saves_fp & needs_fp;
      const uintptr_t *pc = saved_below(outer->at.sp, step, STEP_PC_SHIFT);
      *next++ = (word_read){pc, OS_HAS_LINK_REGISTER ? *pc : (uintptr_t)outer->at.key};
    } else {
      next = note_general_reads(at, outer, next);
    }
    needs_fp = (bool)(step & STEP_USES_FP) | (needs_fp & !saves_fp);
    hash = chain_hash(hash, step);
    outer[1] = (kept_frame){*at, hash, NO_LINK, (uint16_t)(next - reads), needs_fp};
  }
  return outer;
}

// The outermost of the reads that found the `wanted` frames from `inner` outwards.
ALWAYS_INLINE const word_read *outermost_read(const walker *self, const kept_frame *inner, size_t wanted) {
  return self->reads + ((size_t)(inner - self->kept) > wanted ? (inner - wanted + 1)->reads : 0);
}

// Repeats the reads that found the `wanted` frames from `met` outwards. Gives the first to differ, or NULL.
ALWAYS_INLINE const word_read *first_change(const walker *self, const kept_frame *met, size_t wanted) {
  const word_read *stop = outermost_read(self, met, wanted);
  const word_read *read = self->reads + met->reads;
#pragma GCC unroll 4
  while (read > stop) {
    read--;
    if (unlikely(*read->address != read->value)) return read;
  }
  return NULL;
}

static NOINLINE stack_id add_stack(walker *self, uint64_t hash, size_t depth) {
  if (!stack_tables_lock()) return STACK_UNKNOWN;
  stack_id id = chains_find(hash);
  if (id == STACK_UNKNOWN) {
    kept_frame *linked = self->innermost;
    while (linked != self->kept && linked->link == NO_LINK) linked--;
    while (linked != self->innermost && (linked[1].link = chains_link(linked->link, linked[1].at.step)))
      linked++;
    if (linked == self->innermost) id = chains_reserve();
    if (id != STACK_UNKNOWN) chains_fill(id, hash, linked->link, depth);
  }
  stack_tables_unlock();
  return id;
}

ALWAYS_INLINE stack_id identify(walker *self, kept_frame *innermost) {
  self->innermost = innermost;
  size_t depth = min_size((size_t)(innermost - self->kept), depth_limit);
  uint64_t hash = innermost->hash - (innermost - depth)->hash * window_factor;
  stack_id id = chains_find(hash);
  self->has_trail = id != STACK_UNKNOWN;
  return likely(id != STACK_UNKNOWN) ? id : add_stack(self, hash, depth);
}

// Whether `count` fresh frames inside `met` make a whole stack, and fit.
ALWAYS_INLINE bool can_join(const walker *self, const kept_frame *met, size_t count) {
  size_t total = (size_t)(met - self->kept) + count;
  return total <= kept_limit && ((self->kept[1].at.step & (STEP_END | STEP_CUT)) || total >= depth_limit);
}

bool walker_trail(const walker *self, walk_trail *trail) {
  const kept_frame *innermost = self->innermost;
  if (!self->has_trail || !can_join(self, innermost, 0)) return false;
  trail->reads = outermost_read(self, innermost, depth_limit);
  trail->count = (size_t)(self->reads + innermost->reads - trail->reads);
  trail->needs_fp = innermost->needs_fp;
  return true;
}

typedef enum { WALK_ON, WALK_DONE, WALK_UNUSUAL, WALK_FAILED } progress;

// Any step but a known and plain one. `noted` is the frame's copy among the fresh ones.
static NOINLINE progress other_step(walker *self, frame *noted, frame *caller) {
  if (noted->key == 0) noted->step = STEP_END;
  if (!(noted->step & STEP_KNOWN) && (!with_unwinder(learn, noted) || !noted->step)) return WALK_FAILED;
  *caller = *noted;
  if (noted->step & STEP_PLAIN) return plain_step(self, caller) ? WALK_ON : WALK_DONE;
  if (noted->step & STEP_GENERAL) return general_step(caller) ? WALK_ON : WALK_DONE;
  return noted->step & STEP_UNUSUAL ? WALK_UNUSUAL : WALK_DONE;
}

static NOINLINE stack_id finish_without_meeting(walker *self, size_t count, progress last) {
  if (last == WALK_FAILED) return STACK_UNKNOWN;
  if (last == WALK_UNUSUAL && count < depth_limit) {
    const frame *first = self->fresh;
    return plain_stack(&(os_frame){.pc = (uintptr_t)first->key, .sp = first->sp, .fp = first->fp}, false);
  }
  return identify(self, keep(self, self->kept, count));
}

stack_id walker_walk(walker *self, const os_frame *first) {
  self->has_trail = false;
  kept_frame *met = self->innermost;
  frame at = {first->pc, first->sp, first->fp, 0};
  size_t count = 0;
  progress last = WALK_ON;
  do {
    while (met->at.sp < at.sp) met--;
    if (met->at.sp == at.sp && met->at.key == at.key && (!met->needs_fp || met->at.fp == at.fp)) {
      if (unlikely(met == self->kept || !can_join(self, met, count))) {
        met = self->kept;
      } else {
        const word_read *change = first_change(self, met, max_size(excess(depth_limit, count), 1));
        if (likely(!change)) return identify(self, keep(self, met, count));
        while (self->reads + met->reads > change) met--;
      }
    }
    at.step = sites_find(at.key);
    frame *noted = &self->fresh[count++];
    *noted = at;
    if (likely(at.step & STEP_PLAIN)) {
      if (unlikely(!plain_step(self, &at))) break;
    } else {
      frame caller;
      last = other_step(self, noted, &caller);
      if (last != WALK_ON) break;
      at = caller;
    }
  } while (count < fresh_limit);
  return finish_without_meeting(self, count, last);
}
