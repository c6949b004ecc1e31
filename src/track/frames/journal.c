#include "track/frames/journal.h"

#include "track/frames/memory.h"

_Thread_local journal *this_journal;
static journal *journals;

static void book(journal *from) {
  uint32_t written = atomic_load_explicit(&from->written, memory_order_acquire);
  uint32_t booked = load_relaxed(&from->booked);
  if (written == booked) return;
  // A signal handler that allocates in the middle of an append can set `written` back.
  size_t count = written - booked <= JOURNAL_EVENTS ? written - booked : 0;
  size_t before_wrap = min_size(count, JOURNAL_EVENTS - booked % JOURNAL_EVENTS);
  ledger_book(&from->events[booked % JOURNAL_EVENTS], before_wrap);
  ledger_book(from->events, count - before_wrap);
  atomic_store_explicit(&from->booked, written, memory_order_release);
}

// Takes over the journal of a thread that has ended, if there is one.
static journal *find_journal(void) {
  for (journal *each = journals; each; each = each->next) {
    if (os_lifeline_take(&each->lifeline)) return each;
  }
  journal *fresh = frames_memory_take(sizeof *fresh);
  if (!fresh) return NULL;
  os_lifeline_start(&fresh->lifeline);
  fresh->next = journals;
  return journals = fresh;
}

void journal_make_room(void) {
  if (!this_journal) this_journal = find_journal();
  if (this_journal) book(this_journal);
}

void journals_book_all(void) {
  for (journal *each = journals; each; each = each->next) book(each);
}

void journals_after_fork_in_child(void) {
  for (journal *each = journals; each; each = each->next) {
    os_lifeline_start(&each->lifeline);
    if (each != this_journal) os_lifeline_drop(&each->lifeline);
  }
}
