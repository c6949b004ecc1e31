// What the heap does for a tool that keeps blocks of its own and looks at others while the program runs.
// Any thread may call. In a signal handler that has interrupted the heap, each call fails or does nothing.

#pragma once

#include "heap/thread_cache.h"
#include "heap/walk.h"

// Takes a lock that is the tool's alone, and that is safe across fork. Under it the tool must not allocate.
bool heap_tool_enter(thread_cache **cache);
void heap_tool_leave(thread_cache *cache);
void heap_tool_visit_locks(os_lock_action *action);

// These run while a fork holds the heap's locks: `in_child` there alone, and then `after` on both sides.
typedef struct {
  void (*before)(void), (*in_child)(void), (*after)(void);
} tool_fork_handlers;
INTERNAL tool_fork_handlers heap_tool_fork;  // all or none, written before the heap starts

// Points `tool` in the calling thread's cache at zeroed memory, unless it has some.
void heap_tool_equip(size_t small_size);

// A block in a mapping of its own, whatever its size. NULL also if mappings are not allowed.
// heap_free takes its base.
run *heap_tool_map(size_t size);

// Whether any address is the start of one of the heap's blocks, or lies in the tenant's memory. A small block
// counts even when it is free.
bool heap_owns(const void *address);

// The big block that starts at `base`, which may be any address, or NULL.
run *heap_find_big_block(const void *base);

// The run of a live block that has no class, or NULL if the block is glibc's. Misuse stops the program.
run *heap_big_block(const void *block);
