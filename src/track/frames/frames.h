// Records memory frame by frame. The tracker tells of each call, and signs or the clock end the frames.
// Ending a frame only writes records: it frees and resets nothing of the game's.

#pragma once

#include "options/options.h"
#include "track/frames/history.h"
#include "track/frames/journal.h"
#include "track/frames/signs.h"
#include "track/origin.h"

// Every call reads these, and only the end of a frame writes them.
typedef struct {
  _Alignas(CACHE_LINE_BYTES) bool on;  // these two are written at start
  bool spares_big_blocks;              // from being zeroed
  _Atomic uint64_t start_tick;
  _Atomic uint64_t slice_end_tick;  // or never, once a sign has come
} frame_clock;
INTERNAL frame_clock frames;

// Call once, after origins_start and birth_note. False if there is no memory.
bool frames_start(const option_values *options);

void frames_after_fork_in_child(void);

// Ends the open slice, and no frame after it: the process may go on under a filter of its system calls.
void frames_stop(void);

void frames_take_sign(const frame_sign *sign);

// --- For the tracker's calls

// Allocations that this thread may make before it looks whether the slice is over.
INTERNAL _Thread_local int frames_until_clock;

// These give `block`, so that they can be tail calls.
void *frames_note_slowly(ledger_event event, void *block);
void *frames_note_by_clock(ledger_event event, void *block);

ALWAYS_INLINE void *frames_note_allocation(void *block, size_t size, stack_id stack) {
  if (likely(!frames.on)) return block;
  ledger_event event = event_of(EVENT_ALLOCATED, stack, size);
  if (unlikely(--frames_until_clock < 0)) return frames_note_by_clock(event, block);
  return likely(journal_try_append(event)) ? block : frames_note_slowly(event, block);
}

ALWAYS_INLINE void frames_note(ledger_event event) {
  if (unlikely(!journal_try_append(event))) frames_note_slowly(event, NULL);
}

// For a slot of one of the engine's pools.
static inline void frames_note_slot(size_t size, stack_id stack) {
  if (frames.on) frames_note(event_of(EVENT_POOLED, stack, 0));
  frames_note_allocation(NULL, size, stack);
}

ALWAYS_INLINE ledger_event frames_free_event(const block_record *record, size_t size) {
  bool young = record_time(record) >= load_relaxed(&frames.start_tick);
  return event_of(young ? EVENT_DIED_YOUNG : EVENT_FREED, record_stack(record), size);
}

ALWAYS_INLINE void frames_note_free(const block_record *record, size_t size) {
  if (unlikely(frames.on)) frames_note(frames_free_event(record, size));
}

// These go around a call into the heap that may take a lock or enter the kernel.
ALWAYS_INLINE uint64_t frames_begin_slow_path(void) {
  return unlikely(frames.on) ? os_cycles() : 0;
}

ALWAYS_INLINE void frames_end_slow_path(uint64_t began) {
  if (unlikely(began)) frames_note_by_clock(event_of(EVENT_SLOW_PATH, STACK_OURS, os_cycles() - began), NULL);
}

// --- For a capture

typedef struct {
  const frame_history *past;
  const char *source;
  bool sliced;
  bool lacks_presenters;      // the library that finds them is not loaded
  const char *uncalled_name;  // that was to end frames, or NULL
  uint64_t budget_ns;
  uint32_t second;  // of the run
} frames_view;

// Keeps the records still until frames_release, if that can be done soon: the caller may be a signal handler
// that has interrupted the recording. Gives whether it could.
bool frames_hold(void);
void frames_release(void);
frames_view frames_look(void);
