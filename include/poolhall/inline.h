// The inline half of poolhall.h. Nothing here is for programs to name. Built games depend on these
// layouts, so they never change; the library closes a fast path by making its first test fail.

#ifndef POOLHALL_INLINE_H
#define POOLHALL_INLINE_H

// This is C, also when C++ includes it.
#ifdef __cplusplus
#pragma GCC system_header
#endif

#define PH_LIKELY_(condition) __builtin_expect(!!(condition), 1)

// Each structure travels with the size that the caller was built with, so that it can grow.
PH_API ph_pool *ph_pool_create_(const ph_pool_desc *desc, size_t desc_size);
PH_API ph_arena *ph_arena_create_(const ph_arena_desc *desc, size_t desc_size);
PH_API ph_frame *ph_frame_create_(const ph_frame_desc *desc, size_t desc_size);
PH_API ph_ring *ph_ring_create_(const ph_ring_desc *desc, size_t desc_size);
PH_API ph_tag *ph_tag_create_(const ph_tag_desc *desc, size_t desc_size);
PH_API void ph_get_stats_(const void *source, ph_stats *stats, size_t stats_size);
PH_API size_t ph_list_stats_(ph_stats *list, size_t count, size_t stats_size);

// The whole job, for when a fast path gives up, and for languages that cannot use one.
PH_API void *ph_pool_alloc_(ph_pool *pool);
PH_API ph_status ph_pool_free_(ph_pool *pool, void *slot);
PH_API bool ph_pool_offer_(ph_pool *pool, void *block);
PH_API void *ph_arena_alloc_(ph_arena *arena, size_t size, size_t align);
PH_API void *ph_frame_alloc_(ph_frame *frame, size_t size, size_t align);

PH_INLINE ph_pool *ph_pool_create(const ph_pool_desc *desc) {
  return ph_pool_create_(desc, sizeof *desc);
}

PH_INLINE ph_arena *ph_arena_create(const ph_arena_desc *desc) {
  return ph_arena_create_(desc, sizeof *desc);
}

PH_INLINE ph_frame *ph_frame_create(const ph_frame_desc *desc) {
  return ph_frame_create_(desc, sizeof *desc);
}

PH_INLINE ph_ring *ph_ring_create(const ph_ring_desc *desc) {
  return ph_ring_create_(desc, sizeof *desc);
}

PH_INLINE ph_tag *ph_tag_create(const ph_tag_desc *desc) {
  return ph_tag_create_(desc, sizeof *desc);
}

PH_INLINE ph_stats ph_get_stats(const void *source) {
  ph_stats stats;
  __builtin_memset(&stats, 0, sizeof stats);
  ph_get_stats_(source, &stats, sizeof stats);
  return stats;
}

PH_INLINE size_t ph_list_stats(ph_stats *list, size_t count) {
  return ph_list_stats_(list, count, sizeof *list);
}

// A thread's seat number, times the size of a pointer, lies at a fixed distance from its thread pointer.
// Seat 0 has nothing to give.
// A thread-local variable would not do: compilers keep its address while a fiber changes threads.
enum { PH_SEATS_ = 256 };

PH_INLINE uintptr_t ph_thread_pointer_(void) {
  uintptr_t pointer = 0;
#if defined(__linux__) && defined(__x86_64__)
  __asm__ volatile("mov {%%fs:0, %0|%0, fs:0}" : "=r"(pointer));
#elif defined(__linux__) && defined(__i386__)
  __asm__ volatile("mov {%%gs:0, %0|%0, gs:0}" : "=r"(pointer));
#elif defined(__linux__) && defined(__aarch64__)
  __asm__ volatile("mrs %0, tpidr_el0" : "=r"(pointer));
#endif
  return pointer;
}

// The calling thread's entry in an array whose entries are `words` long.
PH_INLINE void *ph_seat_(void *entries, size_t words, uintptr_t distance) {
  char *entry = (char *)entries + words * *(const uint16_t *)(ph_thread_pointer_() + distance);
  // Or the sum would be worked out again for each field.
  if (words > 1) __asm__("" : "+r"(entry));
  return entry;
}

// Each slot has a ticket, which holds the slot's address while it is out and the complement while it is
// free. So one comparison refuses every wrong pointer. Free tickets are stacked above a NULL.
typedef uintptr_t ph_ticket_;

struct ph_stack_ {
  ph_ticket_ **top, **limit;
};

struct ph_pool {
  void *record;
  ph_ticket_ **top;
  ph_ticket_ **rows;  // for each 4 KiB of addresses, modulo the table, the ticket of its first slot
  size_t row_mask;
  uint64_t reciprocal;       // 2^32 / the distance between slots, rounded up
  struct ph_stack_ **seats;  // only in a shared pool
  uintptr_t seat_distance;
};

// NOLINTNEXTLINE(readability-non-const-parameter): the store is a builtin
PH_INLINE void *ph_ticket_issue_as_(ph_ticket_ *ticket, uintptr_t slot) {
  __atomic_store_n(ticket, slot, __ATOMIC_RELAXED);
  if (!slot) __builtin_unreachable();
  return (void *)slot;
}

PH_INLINE void *ph_ticket_issue_(ph_ticket_ *ticket) {
  return ph_ticket_issue_as_(ticket, ~__atomic_load_n(ticket, __ATOMIC_RELAXED));
}

PH_INLINE void *ph_pool_alloc(ph_pool *pool) {
  if (PH_LIKELY_(pool)) {
    ph_ticket_ **top = pool->top;
    ph_ticket_ *ticket = *top;
    if (PH_LIKELY_(ticket)) {
      pool->top = top - 1;
      return ph_ticket_issue_(ticket);
    }
    if (PH_LIKELY_(pool->seats)) {
      struct ph_stack_ *stack = *(struct ph_stack_ **)ph_seat_(pool->seats, 1, pool->seat_distance);
      top = stack->top;
      ticket = *top;
      // An even ticket is out already: two frees raced, and both stacked it.
      uintptr_t held = PH_LIKELY_(ticket) ? __atomic_load_n(ticket, __ATOMIC_RELAXED) : 0;
      if (PH_LIKELY_(held & 1)) {
        stack->top = top - 1;
        return ph_ticket_issue_as_(ticket, ~held);
      }
    }
  }
  return ph_pool_alloc_(pool);
}

PH_INLINE size_t ph_place_in_row_(const struct ph_pool *pool, uintptr_t address) {
  return (size_t)((address & 4095) * pool->reciprocal >> 32);
}

PH_INLINE ph_ticket_ *ph_shared_ticket_(const struct ph_pool *pool, uintptr_t address) {
  // These pair with the releases that publish a row, a larger table, and then its mask.
  size_t row = address >> 12 & __atomic_load_n(&pool->row_mask, __ATOMIC_ACQUIRE);
  ph_ticket_ **rows = __atomic_load_n(&pool->rows, __ATOMIC_ACQUIRE);
  return __atomic_load_n(&rows[row], __ATOMIC_ACQUIRE) + ph_place_in_row_(pool, address);
}

PH_INLINE bool ph_pool_free_quickly_(ph_pool *pool, void *slot) {
  uintptr_t address = (uintptr_t)slot;
  if (PH_LIKELY_(pool && !pool->seats)) {
    ph_ticket_ *ticket = pool->rows[address >> 12 & pool->row_mask] + ph_place_in_row_(pool, address);
    if (PH_LIKELY_(__atomic_load_n(ticket, __ATOMIC_RELAXED) == address)) {
      *++pool->top = ticket;
      __atomic_store_n(ticket, ~address, __ATOMIC_RELAXED);
      return true;
    }
  } else if (PH_LIKELY_(pool)) {
    ph_ticket_ *ticket = ph_shared_ticket_(pool, address);
    struct ph_stack_ *stack = *(struct ph_stack_ **)ph_seat_(pool->seats, 1, pool->seat_distance);
    ph_ticket_ **top = stack->top;
    if (PH_LIKELY_(__atomic_load_n(ticket, __ATOMIC_RELAXED) == address && top != stack->limit)) {
      top[1] = ticket;
      stack->top = top + 1;
      __atomic_store_n(ticket, ~address, __ATOMIC_RELAXED);
      return true;
    }
  }
  return false;
}

PH_INLINE ph_status ph_pool_free(ph_pool *pool, void *slot) {
  return PH_LIKELY_(ph_pool_free_quickly_(pool, slot)) ? PH_OK : ph_pool_free_(pool, slot);
}

// Frees the block and gives true, if it lies in the pool. Misuse is reported as for free().
PH_INLINE bool ph_pool_take_back_(ph_pool *pool, void *block) {
  return PH_LIKELY_(ph_pool_free_quickly_(pool, block)) || ph_pool_offer_(pool, block);
}

// Room to allocate from. Another thread may close it by clearing `end`.
struct ph_window_ {
  uintptr_t at, end;
};

struct ph_arena {
  void *record;
  struct ph_window_ window;
};

struct ph_frame {
  void *record;
  uintptr_t seat_distance;
  struct __attribute__((aligned(64))) {
    struct ph_window_ window;
  } seats[PH_SEATS_];
};

// With constant arguments, only the last test is left.
PH_INLINE void *ph_bump_(struct ph_window_ *window, size_t size, size_t align) {
  size_t mask = align ? align - 1 : 15;
  uintptr_t at = window->at;
  uintptr_t start = (at + mask) & ~mask;
  uintptr_t next = start + size;
  bool ordinary = ((size - 1) | mask) < (size_t)1 << 30 && !(align & mask);
  bool wrapped = sizeof next < 8 && next <= at;
  if (!PH_LIKELY_(ordinary && !wrapped && next <= __atomic_load_n(&window->end, __ATOMIC_RELAXED)))
    return NULL;
  window->at = next;
  if (!start) __builtin_unreachable();
  return (void *)start;
}

PH_INLINE void *ph_arena_alloc(ph_arena *arena, size_t size, size_t align) {
  void *block = PH_LIKELY_(arena) ? ph_bump_(&arena->window, size, align) : NULL;
  return PH_LIKELY_(block) ? block : ph_arena_alloc_(arena, size, align);
}

PH_INLINE void *ph_frame_alloc(ph_frame *frame, size_t size, size_t align) {
  void *block = NULL;
  if (PH_LIKELY_(frame)) {
    void *seat = ph_seat_(frame->seats, sizeof *frame->seats / sizeof seat, frame->seat_distance);
    block = ph_bump_((struct ph_window_ *)seat, size, align);
  }
  return PH_LIKELY_(block) ? block : ph_frame_alloc_(frame, size, align);
}

#endif
