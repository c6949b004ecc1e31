// What a capture file holds: the records, their fields and the numbers that stand for both on disk.
// docs/capture-format.md gives the encoding.
//
// Stored captures must open in every later release, so a number here never changes its meaning. Add a
// record or a field under a new number, with zero or empty meaning "not recorded".

#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define CAPTURE_MAGIC "\x89poolcap"
#define CAPTURE_END_MARK "\x89\x65nd"

enum {
  // Goes up only for a change that an older reader would misread; it skips what it does not know.
  CAPTURE_VERSION = 1,
  CAPTURE_MAGIC_BYTES = sizeof CAPTURE_MAGIC - 1,
  CAPTURE_END_MARK_BYTES = sizeof CAPTURE_END_MARK - 1,
  CAPTURE_CHECKSUM_BYTES = 4,
};

// A field's key is its number shifted left by CAPTURE_WIRE_BITS, plus how its value is stored.
enum { CAPTURE_WIRE_NUMBER, CAPTURE_WIRE_SIGNED, CAPTURE_WIRE_TEXT, CAPTURE_WIRE_LIST };
enum { CAPTURE_WIRE_BITS = 2 };

// Any bytes, in no stated encoding.
typedef struct {
  const char *bytes;
  size_t length;
} capture_text;

enum { CAPTURE_EXITED, CAPTURE_SIGNALLED, CAPTURE_CRASHED, CAPTURE_SNAPSHOT, CAPTURE_EXECUTED };

enum { CAPTURE_TAG_SUBSYSTEM, CAPTURE_TAG_POOL, CAPTURE_TAG_ARENA, CAPTURE_TAG_FRAME, CAPTURE_TAG_RING };

enum {
  CAPTURE_DOUBLE_FREE = 1,
  CAPTURE_INTERIOR_FREE = 2,
  CAPTURE_WILD_FREE = 3,
  CAPTURE_WRONG_SIZE = 4,
  CAPTURE_OVERRUN = 5,
  CAPTURE_UNDERRUN = 6,
  CAPTURE_USE_AFTER_FREE = 7,
  CAPTURE_WRONG_POOL = 8,
};

// What the program was doing when an error was noticed.
enum {
  CAPTURE_AT_FREE = 1,
  CAPTURE_AT_REALLOC = 2,
  CAPTURE_AT_READ = 3,   // stopped at the instruction
  CAPTURE_AT_WRITE = 4,  // likewise
  CAPTURE_AT_SWEEP = 5,  // a routine check, whose stack is a bystander's
  CAPTURE_AT_EXIT = 6,
};

// FIELD(number, KIND, name). An id is any number from 1 that is unique among the records of its type; a
// reference of 0 means none. Times are nanoseconds since the process started; bytes are those asked for.
// clang-format off
#define CAPTURE_PROCESS_FIELDS(FIELD)                                                                       \
  FIELD(1, NUMBER, pid)                                                                                     \
  FIELD(2, NUMBER, parent_pid)                                                                              \
  FIELD(3, TEXT, command)        /* each argument followed by a NUL */                                      \
  FIELD(4, NUMBER, ending)       /* CAPTURE_EXITED... */                                                    \
  FIELD(5, NUMBER, status)       /* the exit status or the signal */                                        \
  FIELD(6, NUMBER, scanned)      /* 1 if the reachability scan ran; otherwise nothing is called lost */     \
  FIELD(7, NUMBER, checked)      /* 1 if misuse was looked for */                                           \
  FIELD(8, NUMBER, forked)       /* 1 in a child of fork that still runs its parent's program */            \
  FIELD(9, NUMBER, started_ns)   /* since 1970 */                                                           \
  FIELD(10, NUMBER, elapsed_ns)                                                                             \
  FIELD(11, NUMBER, allocations) /* over the whole run */                                                   \
  FIELD(12, NUMBER, peak_bytes)

#define CAPTURE_MODULE_FIELDS(FIELD)                                                                        \
  FIELD(1, NUMBER, id)                                                                                      \
  FIELD(2, TEXT, path)           /* absolute */                                                             \
  FIELD(3, TEXT, build_id)       /* the note's raw bytes */                                                 \
  FIELD(4, NUMBER, is_program)   /* 1 for the executable */                                                 \
  FIELD(5, NUMBER, file_bytes)   /* these two identify a file that has no build id */                       \
  FIELD(6, NUMBER, modified_ns)  /* since 1970 */

#define CAPTURE_THREAD_FIELDS(FIELD)                                                                        \
  FIELD(1, NUMBER, id)                                                                                      \
  FIELD(2, NUMBER, system_id)                                                                               \
  FIELD(3, TEXT, name)

#define CAPTURE_TAG_FIELDS(FIELD)                                                                           \
  FIELD(1, NUMBER, id)                                                                                      \
  FIELD(2, TEXT, name)                                                                                      \
  FIELD(3, NUMBER, kind)         /* CAPTURE_TAG_SUBSYSTEM... */                                             \
  FIELD(4, NUMBER, slot_bytes)   /* of a pool */                                                            \
  FIELD(5, NUMBER, chunks)       /* from here on, of all allocators with this name and kind */              \
  FIELD(6, NUMBER, reserved_bytes)                                                                          \
  FIELD(7, NUMBER, used_bytes)                                                                              \
  FIELD(8, NUMBER, peak_bytes)   /* the highest of any one */                                               \
  FIELD(9, NUMBER, failures)                                                                                \
  FIELD(10, NUMBER, soft_budget)                                                                            \
  FIELD(11, NUMBER, hard_budget)

// The frames follow as field CAPTURE_STACK_FRAMES.
#define CAPTURE_STACK_FIELDS(FIELD)                                                                         \
  FIELD(1, NUMBER, id)                                                                                      \
  FIELD(2, NUMBER, cut)          /* 1 if the walk ended before the outermost frame */

// The live blocks that one stack last sized under one tag.
#define CAPTURE_SITE_FIELDS(FIELD)                                                                          \
  FIELD(1, NUMBER, id)                                                                                      \
  FIELD(2, NUMBER, stack)                                                                                   \
  FIELD(3, NUMBER, tag)                                                                                     \
  FIELD(4, NUMBER, live_bytes)   /* all that is not freed, lost or not */                                   \
  FIELD(5, NUMBER, live_blocks)                                                                             \
  FIELD(6, NUMBER, direct_bytes) /* lost, and the head of a leak: one block stands for a cycle */           \
  FIELD(7, NUMBER, direct_blocks)                                                                           \
  FIELD(8, NUMBER, first_ns)     /* the oldest and newest lost block, or live block if none is lost */      \
  FIELD(9, NUMBER, last_ns)                                                                                 \
  FIELD(10, NUMBER, thread)      /* that made the oldest */                                                 \
  FIELD(11, NUMBER, many_threads)

// Lost blocks of `site` that hang, at any depth, from the directly lost blocks of the site `leak`. Each
// block is in one such record. A pair may be written more than once, and then adds up.
#define CAPTURE_HELD_FIELDS(FIELD)                                                                          \
  FIELD(1, NUMBER, leak)                                                                                    \
  FIELD(2, NUMBER, site)                                                                                    \
  FIELD(3, NUMBER, bytes)                                                                                   \
  FIELD(4, NUMBER, blocks)

// One misuse of the heap with its repeats. The details are those of the first.
#define CAPTURE_ERROR_FIELDS(FIELD)                                                                         \
  FIELD(1, NUMBER, kind)         /* CAPTURE_DOUBLE_FREE... */                                               \
  FIELD(2, NUMBER, count)                                                                                   \
  FIELD(3, NUMBER, noticed)      /* CAPTURE_AT_FREE... */                                                   \
  FIELD(4, NUMBER, time_ns)                                                                                 \
  FIELD(5, NUMBER, thread)                                                                                  \
  FIELD(6, NUMBER, stack)        /* of discovery */                                                         \
  FIELD(7, NUMBER, allocated_stack)                                                                         \
  FIELD(8, NUMBER, freed_stack)                                                                             \
  FIELD(9, NUMBER, address)      /* that the program used */                                                \
  FIELD(10, NUMBER, has_block)   /* 1 if the block is known, and with it the next four fields */            \
  FIELD(11, NUMBER, block_bytes)                                                                            \
  FIELD(12, NUMBER, tag)                                                                                    \
  FIELD(13, NUMBER, age_ns)                                                                                 \
  FIELD(14, SIGNED, offset)      /* of the first wrong byte or the pointer, from the block's start */       \
  FIELD(15, TEXT, found)         /* the bytes from that offset on */                                        \
  FIELD(16, NUMBER, given_bytes) /* the size passed to a sized free */                                      \
  FIELD(17, NUMBER, allocated_thread)                                                                       \
  FIELD(18, NUMBER, freed_thread)

// Something the reader of the report must know, such as why the scan did not run.
#define CAPTURE_NOTE_FIELDS(FIELD)                                                                          \
  FIELD(1, TEXT, text)

// The game's frames as a whole; at most one. They count from 0. Unless they are time slices, frame 0 is all
// of the start-up, and is left out of these times, of the worst frames and of each site's use.
#define CAPTURE_PLAY_FIELDS(FIELD)                                                                          \
  FIELD(1, TEXT, source)         /* the call that ends a frame, or "timer" */                               \
  FIELD(2, NUMBER, sliced)       /* 1 if the frames are slices of time, each as long as the budget */       \
  FIELD(3, NUMBER, count)                                                                                   \
  FIELD(4, NUMBER, budget_ns)                                                                               \
  FIELD(5, NUMBER, over_budget)  /* frames */                                                               \
  FIELD(6, NUMBER, median_ns)                                                                               \
  FIELD(7, NUMBER, low_ns)       /* the mean of the slowest 1% */                                           \
  FIELD(8, NUMBER, worst_ns)                                                                                \
  FIELD(9, NUMBER, trend_frames) /* that each point of a trend stands for */

// Sums over consecutive frames. The periods cover every frame once; each worst_frame repeats one alone.
#define CAPTURE_PERIOD_FIELDS(FIELD)                                                                        \
  FIELD(1, NUMBER, id)           /* the first frame's index plus 1 */                                       \
  FIELD(2, NUMBER, frames)                                                                                  \
  FIELD(3, NUMBER, start_ns)                                                                                \
  FIELD(4, NUMBER, duration_ns)                                                                             \
  FIELD(5, NUMBER, longest_ns)   /* of any one frame */                                                     \
  FIELD(6, NUMBER, allocations)  /* a realloc is a free and an allocation */                                \
  FIELD(7, NUMBER, allocated_bytes)                                                                         \
  FIELD(8, NUMBER, frees)                                                                                   \
  FIELD(9, NUMBER, freed_bytes)                                                                             \
  FIELD(10, NUMBER, kept_blocks) /* allocated, and not freed within the same frame */                       \
  FIELD(11, NUMBER, kept_bytes)                                                                             \
  FIELD(12, NUMBER, live_bytes)  /* these two as the last frame ended */                                    \
  FIELD(13, NUMBER, resident_bytes)                                                                         \
  FIELD(14, NUMBER, slow_ns)     /* in the allocator's slow paths, on any thread */                         \
  FIELD(15, NUMBER, faults)      /* these two on the thread that ends frames; in a slice, on any */         \
  FIELD(16, NUMBER, cpu_ns)                                                                                 \
  FIELD(17, NUMBER, present_ns)  /* inside the call that shows the frame */

// What the blocks of one site did in one of the worst frames. A site may have no live blocks.
#define CAPTURE_FRAME_SITE_FIELDS(FIELD)                                                                    \
  FIELD(1, NUMBER, worst_frame)                                                                             \
  FIELD(2, NUMBER, site)                                                                                    \
  FIELD(3, NUMBER, allocations)                                                                             \
  FIELD(4, NUMBER, allocated_bytes)                                                                         \
  FIELD(5, NUMBER, frees)                                                                                   \
  FIELD(6, NUMBER, freed_bytes)                                                                             \
  FIELD(7, NUMBER, kept_blocks)                                                                             \
  FIELD(8, NUMBER, kept_bytes)

// What they did over all frames. Written for the busiest sites, and for each that another record names.
#define CAPTURE_SITE_USE_FIELDS(FIELD)                                                                      \
  FIELD(1, NUMBER, site)                                                                                    \
  FIELD(2, NUMBER, allocations)                                                                             \
  FIELD(3, NUMBER, allocated_bytes)                                                                         \
  FIELD(4, NUMBER, frees)                                                                                   \
  FIELD(5, NUMBER, kept_blocks)                                                                             \
  FIELD(6, NUMBER, frames)       /* in which it allocated */                                                \
  FIELD(7, NUMBER, only_size)    /* of every block, or 0 if they differ */                                  \
  FIELD(8, NUMBER, peak_blocks)  /* live at once */                                                         \
  FIELD(9, NUMBER, peak_frame_bytes) /* allocated in one frame */                                           \
  FIELD(10, NUMBER, high_bytes)  /* the most that was live as a frame ended, and its blocks */              \
  FIELD(11, NUMBER, high_blocks)                                                                            \
  FIELD(12, NUMBER, recent_allocations) /* in the last whole second */

// The least that a site held as any frame of one point ended. It stands until the site's next record, and is
// 0 before the first. Only sites that rose several times have a trend.
#define CAPTURE_TREND_FIELDS(FIELD)                                                                         \
  FIELD(1, NUMBER, site)                                                                                    \
  FIELD(2, NUMBER, point)        /* from 0, below CAPTURE_TREND_POINTS */                                   \
  FIELD(3, NUMBER, bytes)

// The runs of one size class that hold a live block. Slots include what tracking adds to a block.
#define CAPTURE_SIZE_CLASS_FIELDS(FIELD)                                                                    \
  FIELD(1, NUMBER, slot_bytes)   /* 0 for all the blocks that are too big for a class */                    \
  FIELD(2, NUMBER, slots)                                                                                   \
  FIELD(3, NUMBER, reserved_bytes)                                                                          \
  FIELD(4, NUMBER, live_blocks)                                                                             \
  FIELD(5, NUMBER, live_bytes)

// RECORD(number, name, FIELDS). Records come in any order; there is exactly one process.
#define CAPTURE_FLAT_RECORDS(RECORD)                                                                        \
  RECORD(1, process, CAPTURE_PROCESS_FIELDS)                                                                \
  RECORD(2, module, CAPTURE_MODULE_FIELDS)                                                                  \
  RECORD(3, thread, CAPTURE_THREAD_FIELDS)                                                                  \
  RECORD(4, tag, CAPTURE_TAG_FIELDS)                                                                        \
  RECORD(6, site, CAPTURE_SITE_FIELDS)                                                                      \
  RECORD(7, held, CAPTURE_HELD_FIELDS)                                                                      \
  RECORD(8, error, CAPTURE_ERROR_FIELDS)                                                                    \
  RECORD(9, note, CAPTURE_NOTE_FIELDS)                                                                      \
  RECORD(20, size_class, CAPTURE_SIZE_CLASS_FIELDS)                                                         \
  RECORD(11, play, CAPTURE_PLAY_FIELDS)                                                                     \
  RECORD(12, period, CAPTURE_PERIOD_FIELDS)                                                                 \
  RECORD(13, worst_frame, CAPTURE_PERIOD_FIELDS)                                                            \
  RECORD(14, frame_site, CAPTURE_FRAME_SITE_FIELDS)                                                         \
  RECORD(15, site_use, CAPTURE_SITE_USE_FIELDS)                                                             \
  RECORD(16, trend, CAPTURE_TREND_FIELDS)

#define CAPTURE_RECORDS(RECORD) CAPTURE_FLAT_RECORDS(RECORD) RECORD(5, stack, CAPTURE_STACK_FIELDS)
// clang-format on

enum { CAPTURE_TREND_POINTS = 64 };

// A list of two numbers a frame, innermost first: the module's id doubled, plus 1 if exact; the offset.
enum { CAPTURE_STACK_FRAMES = 3, CAPTURE_NUMBERS_PER_FRAME = 2 };

typedef struct {
  uint64_t offset;  // the address less the module's load bias, or the bare address outside any module
  uint32_t module;
  bool exact;  // the instruction itself, as in a signal's frame, rather than a return address
} capture_frame;

typedef uint64_t capture_value_NUMBER;
typedef int64_t capture_value_SIGNED;
typedef capture_text capture_value_TEXT;

// Declares capture_process, capture_module, capture_site and the rest.
#define CAPTURE_MEMBER(number, kind, name) capture_value_##kind name;
#define CAPTURE_STRUCT(number, name, FIELDS) \
  typedef struct {                           \
    FIELDS(CAPTURE_MEMBER)                   \
  } capture_##name;
CAPTURE_RECORDS(CAPTURE_STRUCT)

#define CAPTURE_TYPE(number, name, FIELDS) CAPTURE_TYPE_##name = (number),
enum { CAPTURE_RECORDS(CAPTURE_TYPE) };
