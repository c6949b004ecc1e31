// All that the heap asks of the system. No call here changes errno, allocates, can be cancelled or
// enters a wrapper that the program has put around libc, unless it says so.

#pragma once

#include <pthread.h>

#include "os/base.h"
#include "os/lock.h"

// --- Memory. Addresses and sizes are multiples of os_page_size().

size_t os_page_size(void);

// The memory that one entry of the page table's second level covers, where pages have 4 KiB.
static inline size_t os_huge_page_size(void) {
  return 2 * MIB;
}

// Gives zeroed, writable memory, at `hint` if that is free, or NULL.
void *os_map(void *hint, size_t size);

// As os_map, for tables that are used here and there: never backed by huge pages.
void *os_map_sparse(size_t size);
void os_unmap(void *base, size_t size);

// Resizes a mapping without copying. Gives its new address, or NULL and leaves it as it was.
// If it moves, it goes to `hint` as with os_map. Nothing but our own mappings may come to lie there.
void *os_remap(void *base, size_t size, size_t new_size, void *hint);
void os_use_huge_pages(void *base, size_t size, bool wanted);

// Takes the page faults of memory that no other thread is writing.
void os_populate(void *base, size_t size);

// The same, a page at a time. This write changes nothing, even beside other threads' data.
static inline void os_touch_pages(void *base, size_t size) {
  for (size_t at = 0; at < size; at += os_page_size()) {
    __atomic_fetch_or((volatile char *)base + at, 0, __ATOMIC_RELAXED);
  }
}

// Gives the pages back, after which they read as zero. False if they are locked and kept their contents.
bool os_discard(void *base, size_t size);

// Lets the system take any of these pages that has not been written again, should it run short.
void os_offer(void *base, size_t size);

// Opens pages for reading and writing, or closes them. False if the system has no more mappings to give.
bool os_protect(void *base, size_t size, bool accessible);

// Undoes a program's request to leave pages out of a fork.
void os_pass_to_children(void *base, size_t size);

// How many mappings a process may have. It reads a file.
size_t os_mapping_limit(void);

// Whether the process has a limit on its address space, or little of it.
bool os_address_space_is_scarce(void);

// A place with room to grow upwards.
void *os_heap_address(void);

// Whether the word is readable and not zero. Safe on any address.
bool os_word_is_set(const uint32_t *word);

// Whether the page is known to be in memory.
bool os_page_is_resident(const void *page);

// --- Threads

// Sleeps while `word` holds `expected`, for at most `timeout_ms`. May return early.
#define OS_FOREVER UINT32_MAX
void os_wait(_Atomic uint32_t *word, uint32_t expected, uint32_t timeout_ms);
void os_wake_one(_Atomic uint32_t *word);

// A steady clock. Reading it is a system call.
uint64_t os_now_us(void);

// Tells other threads that its holder has ended, with no help from the holder: key destructors miss
// the last allocations of a thread.
typedef struct {
#ifdef __APPLE__
  _Atomic uint64_t holder;  // a process id above a thread's port, or 0
#else
  pthread_mutex_t mutex;
  os_lock plain;  // in its place, unless `is_robust`
  bool is_robust;
#endif
} os_lifeline;

// Ties a new lifeline to the calling thread.
void os_lifeline_start(os_lifeline *lifeline);

// If no live thread holds the lifeline, ties it to the calling thread and gives true.
bool os_lifeline_take(os_lifeline *lifeline);
void os_lifeline_drop(os_lifeline *lifeline);

typedef struct {
  pthread_t handle;
  int id, process;  // the kernel's
  void (*work)(void);
} os_helper;

// Runs `work` on a thread that takes no signal and does not preempt the game. Allocates.
bool os_helper_start(os_helper *helper, void (*work)(void));

// False in a copy of the process that no fork handler has heard of.
bool os_helper_is_here(const os_helper *helper);

// Waits until the kernel no longer counts the thread.
void os_helper_join(os_helper *helper);

// Has `callback` run if the calling thread ends before the process does. One callback serves all
// threads. Allocates.
bool os_at_thread_end(void (*callback)(void *));

// Has the handlers run around every fork, inside libc's own preparation.
void os_at_fork(void (*before)(void), void (*in_parent)(void), void (*in_child)(void));

// --- The process

// Learns what cannot safely be asked later. Call once, early.
void os_start(void);

// Notes that the program is about to filter its system calls. From then on, and under a filter that
// the process inherited, calls that are only an optimisation are left out.
void os_note_sandbox(void);
bool os_is_sandboxed(void);

// Works before libc has started.
char *const *os_environment(void);

// How much more memory the process can take before it meets a limit: SIZE_MAX without one, and 0 while
// the system is short. Call only on a helper thread, whose descriptors are its own.
size_t os_memory_headroom(void);

// Keeps hold of today's standard error, so that os_write_error reaches it after the program closed it.
void os_keep_standard_error(void);
void os_write_error(const char *text, size_t length);

// --- libc's own allocator

// Its blocks reach us from code that bypassed the preload. It also serves a signal handler that
// interrupted ours. These calls may change errno.
void *os_libc_alloc(size_t size, size_t alignment);
void os_libc_free(void *block);
size_t os_libc_usable_size(void *block);

// Call before a thread is made. If glibc's allocator started during another thread's fork, that would unlock
// what it had not locked, and an old version would leave it locked after the next.
void os_libc_start_allocator(void);

// Whether any pointer looks like one of its live blocks. Takes microseconds.
bool os_libc_owns(const void *block);

// Makes every later look-up of these names find this library's definition, even one that asks libc
// directly. Each name ends with a zero, and so does the list. One thread at a time may call.
void os_libc_rebind(const char *names);

// Whether this return address is in libc's function of that name.
bool os_libc_function_holds(const char *name, uintptr_t address);

// The definition of `name` that ours hides, remembered in `cache`. NULL if no library has one.
void *os_next_symbol(_Atomic(void *) *cache, const char *name);
