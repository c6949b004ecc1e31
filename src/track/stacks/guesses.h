// Predicts a thread's next stack from its last one, and proves the prediction by repeating the reads of the
// walk that first found it. Games repeat themselves, so over nine in ten stacks need nothing else.

#pragma once

#include "track/stacks/walker.h"

enum { READS_PER_GROUP = 4, GUESS_BITS = 12, GUESS_WAYS = 2 };

typedef struct {
  int32_t offsets[READS_PER_GROUP];  // from the first frame's stack pointer
  uintptr_t values[READS_PER_GROUP];
} read_group;

// A walk from one state, innermost read first. The last read is repeated to fill its group.
typedef struct {
  os_frame first;
  uintptr_t fp_mask;  // all ones if the first frame register matters
  stack_id id;
  uint32_t groups;
  uint32_t next;  // the offset of the recording that last followed this one
  read_group reads[];
} recording;

// Both tables hold offsets into `recordings`. At offset 0 is one that matches nothing.
typedef struct {
  uint32_t after[1 << GUESS_BITS][GUESS_WAYS];  // by the last stack and the state; latest first
  uint32_t of_stack[1 << GUESS_BITS];           // by the stack itself, so that it is recorded once
  char recordings[];
} guess_tables;

// Only the owning thread touches it. All zero is a thread with no guesses yet.
typedef struct {
  guess_tables *tables;
  stack_id last;
  uint32_t latest;  // the offset of its recording, or 0
  uint32_t used;    // bytes of recordings
  uint32_t room;
  uint32_t walks;  // counted until the thread has earned its tables
} guesses;

ALWAYS_INLINE size_t guess_slot(stack_id id, const os_frame *first) {
  uint64_t key = (first->pc ^ (uint64_t)first->sp << 20) + id * GOLDEN_MULTIPLIER;
  return (size_t)(key * GOLDEN_MULTIPLIER >> (64 - GUESS_BITS));
}

ALWAYS_INLINE recording *recording_at(guess_tables *tables, uint32_t offset) {
  return (recording *)(tables->recordings + offset);
}

// Each read is made only if those before it matched, and is then one that a walk would make too.
ALWAYS_INLINE bool recording_holds(const recording *walk, const os_frame *first) {
  uintptr_t sp = first->sp;
  if ((walk->first.pc ^ first->pc) | (walk->first.sp ^ sp) | ((walk->first.fp ^ first->fp) & walk->fp_mask)) {
    return false;
  }
  for (const read_group *group = walk->reads, *end = group + walk->groups; group != end; group++) {
#pragma GCC unroll 4
    for (size_t i = 0; i < READS_PER_GROUP; i++) {
      if (unlikely(*(const uintptr_t *)((const char *)sp + group->offsets[i]) != group->values[i]))
        return false;
    }
  }
  return true;
}

// STACK_UNKNOWN if no guess holds.
ALWAYS_INLINE stack_id guesses_try(guesses *self, const os_frame *first) {
  guess_tables *tables = self->tables;
  if (unlikely(!tables)) return STACK_UNKNOWN;
  recording *before = recording_at(tables, self->latest);
  uint32_t offset = before->next;
  if (unlikely(!recording_holds(recording_at(tables, offset), first))) {
    uint32_t *ways = tables->after[guess_slot(self->last, first)];
    uint32_t tried = offset;
    offset = ways[0];
    if (offset == tried || !recording_holds(recording_at(tables, offset), first)) {
      offset = ways[1];
      if (offset == tried || !recording_holds(recording_at(tables, offset), first)) return STACK_UNKNOWN;
      ways[1] = ways[0];
      ways[0] = offset;
    }
    before->next = offset;
  }
  const recording *walk = recording_at(tables, self->latest = offset);
  __builtin_prefetch(recording_at(tables, walk->next));
  __builtin_prefetch((char *)recording_at(tables, walk->next) + CACHE_LINE_BYTES);
  return self->last = walk->id;
}

// Notes what the walker has just found, after guesses_try failed.
void guesses_learn(guesses *self, const os_frame *first, stack_id id, const walker *finder);

void guesses_forget(guesses *self);
