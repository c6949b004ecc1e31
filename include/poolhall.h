// poolhall's allocators for engines, one for each lifetime. This header is the reference; docs/engine.md
// says how to link. It needs C11 or C++17, and gcc or clang.
//
// Rules that hold throughout:
// - Zero in a descriptor means a good default. A create call copies the descriptor and its name. It gives
//   NULL if there is no memory, or if the descriptor is wrong, and then says why on standard error.
// - An alignment is a power of two, or 0 for that of malloc. A size of 0 gets a block of its own.
// - A bad argument, NULL included, gives NULL, 0 or a status, and changes nothing.
// - One thread at a time may use an allocator, unless it says otherwise. Signal handlers may not.
// - Where poolhall is the program's malloc, free() returns a slot to its pool and leaves the memory of
//   arenas, frames and rings alone. It cannot see into a `buffer` that itself came from malloc.

#ifndef POOLHALL_H
#define POOLHALL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#ifndef PH_API
#define PH_API __attribute__((visibility("default")))
#endif
#define PH_INLINE static inline __attribute__((always_inline, unused))

#ifdef __cplusplus
extern "C" {
#endif

typedef struct ph_pool ph_pool;
typedef struct ph_arena ph_arena;
typedef struct ph_frame ph_frame;
typedef struct ph_ring ph_ring;
typedef struct ph_tag ph_tag;
typedef struct ph_checkpoint ph_checkpoint;

typedef enum ph_status {
  PH_OK,
  PH_NULL,            // an argument was NULL
  PH_WRONG_POOL,      // the memory belongs to another of these allocators
  PH_FOREIGN,         // it belongs to none of them
  PH_INTERIOR,        // the pointer is not at the start of a block
  PH_DOUBLE_FREE,     // the block is free already
  PH_OVERRUN,         // the guard after a block was written to
  PH_UNDERRUN,        // the guard before a block was written to
  PH_USE_AFTER_FREE,  // a guarded slot was written to while it was free
  PH_OUT_OF_ORDER,    // not the oldest block of a ring, or a mark above the top of an arena
  PH_STILL_LIVE,      // a pool was destroyed with slots out
  PH_NO_MEMORY,
} ph_status;

// A few words, such as "double free".
PH_API const char *ph_status_text(ph_status status);

// --- Pools: slots of one size, taken and returned in any order in constant time.
//
// A pool grows by chunks, so slots never move. Its records lie apart from the slots, two words for each,
// and it does not touch a free slot.

typedef struct ph_pool_desc {
  const char *name;
  size_t size;     // of a slot, from 1 byte
  size_t align;    // 0: enough for any type of this size
  size_t prewarm;  // slots that are ready, and in memory, from the start
  size_t max;      // slots that may be out at once; 0: no limit

  // All slots come from here instead of the heap. It must outlive the pool.
  void *buffer;
  size_t buffer_size;

  // Any thread may allocate, free and use handles, with no lock except to grow. Each thread keeps a cache
  // of slots. With `max` or `buffer` it is slower, since threads must be able to take from each other's:
  // NULL then means that all slots are out.
  bool shared;
  bool guarded;  // guards touch both ends of each slot, and free slots are poisoned
  bool handles;  // allows ph_pool_handle

  // These make it an object pool. Without `reset`, an object is constructed by each ph_pool_alloc and
  // destructed by each ph_pool_free. With `reset`, it is constructed once, reset by each ph_pool_free, and
  // destructed when its chunk goes. If `construct` gives false, ph_pool_alloc gives NULL.
  bool (*construct)(void *object, void *context);
  void (*destruct)(void *object, void *context);
  void (*reset)(void *object, void *context);
  void *context;

  ph_tag *tag;  // its chunks count against this tag
} ph_pool_desc;

PH_INLINE ph_pool *ph_pool_create(const ph_pool_desc *desc);

// NULL at `max`, or if there is no memory.
PH_INLINE void *ph_pool_alloc(ph_pool *pool);

// After PH_OK, PH_OVERRUN and PH_UNDERRUN the slot is free. Any other status leaves the pool as it was.
// Any pointer may be tried, since none is read through. Only two frees of one slot that run at the same
// instant can both pass, in a shared pool with no limit, guards, handles or objects. The allocation that
// would give the slot to a second holder then raises PH_EVENT_MISUSE, and takes another.
PH_INLINE ph_status ph_pool_free(ph_pool *pool, void *slot);

// Whether a slot can hold a block of this size and alignment.
PH_API bool ph_pool_fits(const ph_pool *pool, size_t size, size_t align);

// During these four calls no other thread may use the pool, even a shared one.

// Calls `visit` with each slot that is out, and gives how many. `visit` may free slots, or be NULL.
PH_API size_t ph_pool_visit(ph_pool *pool, void (*visit)(void *slot, void *context), void *context);

// Frees every slot, and keeps the memory.
PH_API void ph_pool_reset(ph_pool *pool);

// Gives back the chunks that have no slot out, and says how many bytes they held.
PH_API size_t ph_pool_trim(ph_pool *pool);

// Frees everything. Gives how many slots were still out, and reports any as PH_STILL_LIVE.
PH_API size_t ph_pool_destroy(ph_pool *pool);

// Names one use of one slot. It never matches a later use: a slot retires after 2^32 of them.
typedef uint64_t ph_handle;

// 0, which names nothing, unless the slot is out and the pool has `handles`.
PH_API ph_handle ph_pool_handle(ph_pool *pool, const void *slot);

// The slot, or NULL once it has been freed.
PH_API void *ph_pool_resolve(ph_pool *pool, ph_handle handle);

// --- Arenas: blocks of any size that are freed together, or as a stack.

typedef struct ph_arena_desc {
  const char *name;
  size_t prewarm;  // bytes that are ready, and in memory, from the start
  size_t max;      // makes it one fixed chunk of this many bytes; 0: it grows
  void *buffer;    // makes this its one fixed chunk
  size_t buffer_size;
  ph_tag *tag;
} ph_arena_desc;

PH_INLINE ph_arena *ph_arena_create(const ph_arena_desc *desc);

// NULL if a fixed arena is full, or there is no memory.
PH_INLINE void *ph_arena_alloc(ph_arena *arena, size_t size, size_t align);

// Resizes the newest block where it is, if there is room. Any other block is copied in order to grow, and
// a NULL one is allocated. NULL leaves the block as it was.
PH_API void *ph_arena_resize(ph_arena *arena, void *block, size_t old_size, size_t size, size_t align);

// Has `clean_up` called, newest first, before what is allocated now is freed. It takes a few words of the
// arena.
PH_API ph_status ph_arena_defer(ph_arena *arena, void (*clean_up)(void *data), void *data);

typedef struct ph_mark {
  ph_arena *arena;
  size_t position;
} ph_mark;

PH_API ph_mark ph_arena_mark(ph_arena *arena);

// Frees all that the mark's arena has allocated since the mark was taken.
PH_API ph_status ph_arena_rewind(ph_mark mark);

// Frees every block, and keeps the memory.
PH_API void ph_arena_reset(ph_arena *arena);

// Gives back the chunks that hold no block, and says how many bytes they held. A fixed arena has none.
PH_API size_t ph_arena_trim(ph_arena *arena);

PH_API void ph_arena_destroy(ph_arena *arena);

// Marks one of the calling thread's two scratch arenas: allocate from its `arena`, then rewind to it.
// If your caller gave you an arena for results, pass it as `avoid`, in case it is scratch too.
PH_API ph_mark ph_scratch(const ph_arena *avoid);

// --- Frame allocators: blocks that last a fixed number of frames.

typedef struct ph_frame_desc {
  const char *name;
  size_t depth;    // frames that a block lasts, its own included; 0 means 1, and 64 is the most
  size_t prewarm;  // bytes for each frame that are ready, and in memory, from the start
  size_t max;      // bytes that a frame may take; 0: a full frame spills, and the next is made to fit
  ph_tag *tag;
} ph_frame_desc;

PH_INLINE ph_frame *ph_frame_create(const ph_frame_desc *desc);

// Any thread may call, and takes no lock unless the frame spills. NULL at `max`, or without memory.
PH_INLINE void *ph_frame_alloc(ph_frame *frame, size_t size, size_t align);

// Starts a frame, and frees the blocks of the one `depth` frames before it. One thread calls. With a depth
// of 2 or more, others may allocate meanwhile, and get a block of either frame.
PH_API void ph_frame_next(ph_frame *frame);

PH_API void ph_frame_destroy(ph_frame *frame);

// Tells `poolhall frames` that a frame has ended, as ph_frame_next does. It frees nothing.
PH_API void ph_frame_mark(void);

// --- Rings: contiguous blocks that are freed oldest first. One thread may allocate while another frees.

typedef struct ph_ring_desc {
  const char *name;
  size_t size;   // in bytes; 0: 1 MiB. A block takes its size, rounded up to 16, and 16 more.
  void *buffer;  // `size` bytes to use instead of the heap
  ph_tag *tag;
} ph_ring_desc;

PH_INLINE ph_ring *ph_ring_create(const ph_ring_desc *desc);

// NULL while the ring is too full.
PH_API void *ph_ring_alloc(ph_ring *ring, size_t size, size_t align);

// Refuses any block but the oldest.
PH_API ph_status ph_ring_free(ph_ring *ring, void *block);

PH_API void ph_ring_destroy(ph_ring *ring);

// --- Tags: the memory of one subsystem, on pages of its own and within budgets. Any thread may call.
//
// A tag counts its blocks as they are rounded up, and the chunks of allocators that name it. It lasts as long
// as the process.

typedef struct ph_tag_desc {
  const char *name;
  size_t soft_budget;  // going above this many bytes raises PH_EVENT_OVER_BUDGET; 0: none
  size_t hard_budget;  // what would go above this gets NULL; 0: none
} ph_tag_desc;

PH_INLINE ph_tag *ph_tag_create(const ph_tag_desc *desc);

// As malloc and free. Where poolhall is the program's malloc, free() and realloc() take these blocks too.
// An interior or foreign pointer gets its status. A double free is as fatal as it is with free().
PH_API void *ph_tag_alloc(ph_tag *tag, size_t size, size_t align);
PH_API ph_status ph_tag_free(void *block);

// Puts the calling thread's malloc and new under `tag`, or under none, and gives the tag that they were
// under. A block keeps its tag through realloc. This needs poolhall to be the program's malloc.
PH_API ph_tag *ph_tag_use(ph_tag *tag);

// --- The whole heap. Any thread may call.

// Gives the system all memory that is free in the heap and in tags, as before going to the background.
// Pools and arenas keep theirs until they are trimmed.
PH_API void ph_trim(void);

// Faults the heap up to this size and never lets it take more, as --budget does. Call it once, before other
// threads allocate. PH_NO_MEMORY if the heap is larger or fixed already, or the system has too little.
PH_API ph_status ph_set_budget(size_t bytes);

// --- Events. Any thread may call.

typedef enum ph_event_kind {
  PH_EVENT_MISUSE,         // without a handler, misuse that no status reports goes to standard error
  PH_EVENT_OUT_OF_MEMORY,  // a call, or malloc, is about to give NULL; a full ring is no event
  PH_EVENT_OVER_BUDGET,    // a tag has gone above its soft budget
  PH_EVENT_PRESSURE,       // the system has begun to run short; told at the end of the next frame
} ph_event_kind;

typedef struct ph_event {
  ph_event_kind kind;
  ph_status status;
  const void *source;  // the allocator or tag; NULL for the whole heap
  const char *name;    // its name, or "heap"
  const void *block;   // that was misused
  size_t size;         // the bytes asked for, the bytes that a tag has in use, or the slots still out
} ph_event;

// Runs on the thread that met the event, with no lock held. It may allocate and free, which raises no
// further event. After PH_EVENT_OUT_OF_MEMORY, true means that it has made room and the call should try
// again.
typedef bool ph_handler(const ph_event *event, void *context);

// There is one handler for the process. NULL removes it.
PH_API void ph_set_handler(ph_handler *handler, void *context);

// --- Status. Any thread may call. Figures are exact while no other thread is using the allocator.

typedef struct ph_stats {
  const void *source;  // the allocator or tag
  const char *name;    // lasts as long as the allocator
  const char *kind;    // "pool", "arena", "frame", "ring" or "tag"
  size_t unit;         // the bytes that the next four count in: a pool's slot size, and otherwise 1
  size_t capacity, in_use, free;
  size_t peak;  // of one frame for a frame allocator; with what other threads had cached for a shared pool
  size_t chunks;
  size_t failures;                  // calls that gave NULL for want of room
  size_t soft_budget, hard_budget;  // of a tag
} ph_stats;

// `source` is a pool, an arena, a frame allocator, a ring or a tag.
PH_INLINE ph_stats ph_get_stats(const void *source);

// Fills in up to `count` entries, oldest allocator first, and gives how many there are.
PH_INLINE size_t ph_list_stats(ph_stats *list, size_t count);

// Prints them all as a table.
PH_API void ph_print_stats(FILE *stream);

// --- Checkpoints: take one, load and unload a level, and see what is left. Any thread may call.

// NULL if there is no memory.
PH_API ph_checkpoint *ph_checkpoint_create(void);

typedef void ph_block_visitor(const char *name, const void *block, size_t size, void *context);

// Calls `visit`, unless it is NULL, with all that was allocated since the checkpoint and is still live, and
// gives how many those are. They are each slot of a pool and, under `poolhall leaks` or `check`, each block
// of malloc's. An arena or a ring that has grown is one, with a NULL block and the growth as its size; so is
// a tag, when its blocks are not listed.
PH_API size_t ph_checkpoint_visit(const ph_checkpoint *checkpoint, ph_block_visitor *visit, void *context);

PH_API void ph_checkpoint_destroy(ph_checkpoint *checkpoint);

#include "poolhall/inline.h"

#ifdef __cplusplus
}
#endif

#endif
