// The two locks that tracking a call may need. They come last in the order of heap/slow_call.c, since a
// signal handler that allocates may want them under any other. So a handler that interrupts their holder must
// take no earlier lock: it finds the heap busy, and is refused an earlier one of these.

#pragma once

#include <stdbool.h>

// In their order.
typedef enum { FRAMES_LOCK, STACKS_LOCK, INNER_LOCK_COUNT } inner_lock;

// False if this thread holds that lock or a later one.
bool inner_lock_take(inner_lock which);

// Gives up after a tenth of a second, and so may be called out of order.
bool inner_lock_take_soon(inner_lock which);

void inner_lock_drop(inner_lock which);

// The second serves parent and child.
void inner_locks_before_fork(void);
void inner_locks_after_fork(void);
