// Each thread's latest calls, on their way to the ledger. The thread appends without a lock; whoever holds
// the frames' lock books what it finds.

#pragma once

#include "os/os.h"
#include "track/frames/ledger.h"

enum { JOURNAL_EVENTS = 256 };

typedef struct journal {
  _Atomic uint32_t written;  // by its thread
  _Atomic uint32_t booked;   // with the lock, as are the next two
  struct journal *next;
  os_lifeline lifeline;
  ledger_event events[JOURNAL_EVENTS];
} journal;

INTERNAL _Thread_local journal *this_journal;  // NULL until the thread's first call

// False if the thread must call journal_make_room first.
ALWAYS_INLINE bool journal_try_append(ledger_event event) {
  journal *own = this_journal;
  if (unlikely(!own)) return false;
  uint32_t written = load_relaxed(&own->written);
  // Each of these two pairs with its opposite in journal.c's book().
  if (unlikely(written - atomic_load_explicit(&own->booked, memory_order_acquire) >= JOURNAL_EVENTS))
    return false;
  own->events[written % JOURNAL_EVENTS] = event;
  atomic_store_explicit(&own->written, written + 1, memory_order_release);
  return true;
}

// The rest need the lock.
void journal_make_room(void);
void journals_book_all(void);
void journals_after_fork_in_child(void);
