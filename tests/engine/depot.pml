/* The protocol of src/engine/depot.c and its callers in pool_hands.c, with a batch of one ticket.
 * Threads take tickets from the depot and put them back. No ticket may be with two threads, a put must always
 * find an empty crate, and at the end the depot holds every ticket.
 * With -DUNCOUNTED a head does not count its changes, and the search must find the ABA fault. */

#define THREADS 2
#define TICKETS 3
#define STEPS 3
#define FULL 0
#define EMPTY 1

byte top[2], changes[2];  /* together, one atomic word for each stack */
byte below[TICKETS + 1], content[TICKETS + 1];
bool is_out[TICKETS + 1];
byte finished;

#ifdef UNCOUNTED
#define UNCHANGED(stack) (top[stack] == seen)
#else
#define UNCHANGED(stack) (top[stack] == seen && changes[stack] == seen_changes)
#endif

inline read_head(stack) {
  atomic { seen = top[stack]; seen_changes = changes[stack] }
}

/* Leaves the loop that it is in, or reads the head again. */
inline swap_head(stack, wanted) {
  atomic {
    if
    :: UNCHANGED(stack) -> top[stack] = wanted; changes[stack]++; seen_changes = 0; break
    :: else -> read_head(stack)
    fi
  }
}

inline push(stack) {
  read_head(stack);
  do
  :: below[crate] = seen; swap_head(stack, crate)
  od
}

inline pop(stack) {
  read_head(stack);
  do
  :: seen == 0 -> break
  :: else -> next = below[seen]; swap_head(stack, next)
  od;
  atomic { crate = seen; next = 0 }
}

inline put() {
  atomic { held--; is_out[hand[held]] = false };
  pop(EMPTY);
  assert(crate != 0);
  content[crate] = hand[held];
  push(FULL)
}

inline get() {
  pop(FULL);
  if
  :: crate == 0
  :: else ->
    hand[held] = content[crate];
    push(EMPTY);
    atomic { assert(!is_out[hand[held]]); is_out[hand[held]] = true; held++ }
  fi
}

proctype thread() {
  byte seen, seen_changes, next, crate, held, steps, hand[TICKETS];
  do
  :: steps < STEPS -> steps++; get()
  :: held > 0 -> put()
  :: held == 0 -> break
  od;
  finished++
}

init {
  byte at, count;
  atomic {
    for (at : 1 .. TICKETS) { content[at] = at; below[at] = at - 1 };
    top[FULL] = TICKETS;
    for (at : 1 .. THREADS) { run thread() }
  };
  finished == THREADS;
  at = top[FULL];
  do
  :: at != 0 -> assert(!is_out[content[at]]); is_out[content[at]] = true; count++; at = below[at]
  :: else -> break
  od;
  assert(count == TICKETS && top[EMPTY] == 0)
}
