/* The protocol of src/engine/rack.h, and the search in pool_hands.c that proves a limited pool empty. Two owners
 * take, steal and put. No ticket may be with two threads, and a search may give up only if there was a moment
 * during it when no ticket lay in a rack.
 * With -DONE_PASS a search does not compare the counts of puts, and spin must find it giving up too soon. */

#define THREADS 2
#define TICKETS 2
#define STEPS 2

short top[THREADS], bottom[THREADS];
byte puts[THREADS], cells[THREADS * TICKETS];
bool is_out[TICKETS + 1];
short racked;
byte finished;
bool saw_none;

#define CELL(rack, position) cells[(rack) * TICKETS + (position + TICKETS) % TICKETS]

inline leave_rack() {
  racked--;
  saw_none = saw_none || racked <= 0
}

inline hold() {
  assert(!is_out[ticket]); is_out[ticket] = true; hand[held] = ticket; held++
}

inline put() {
  atomic { held--; is_out[hand[held]] = false; CELL(me, top[me]) = hand[held] };
  top[me]++;
  atomic { puts[me]++; racked++ }
}

/* A ticket counts as gone from the moment that its owner lowers the top. */
inline take() {
  atomic { top[me]--; leave_rack() };
  low = bottom[me];
  if
  :: low < top[me] -> atomic { ticket = CELL(me, top[me]); hold() }
  :: else ->
    atomic {
      if
      :: low == top[me] && bottom[me] == low -> bottom[me]++; ticket = CELL(me, low); hold()
      :: else -> racked++
      fi
    };
    top[me]++
  fi
}

inline steal(rack) {
  do
  :: low = bottom[rack];
    if
    :: top[rack] <= low -> ticket = 0; break
    :: else ->
      ticket = CELL(rack, low);
      atomic {
        if
        :: bottom[rack] == low -> bottom[rack]++; leave_rack(); hold(); break
        :: else
        fi
      }
    fi
  od
}

proctype owner(byte me) {
  short low;
  byte ticket, held, steps, hand[TICKETS];
  do
  :: steps < STEPS && top[me] != bottom[me] -> steps++; take()
  :: steps < STEPS -> steps++; steal(1 - me)
  :: held > 0 -> put()
  :: held == 0 -> break
  od;
  finished++
}

init {
  short low;
  byte ticket, held, hand[TICKETS], before, after;
  atomic {
    CELL(0, 0) = 1; CELL(1, 0) = 2; top[0] = 1; top[1] = 1; racked = TICKETS;
    run owner(0); run owner(1)
  };
  atomic { saw_none = racked <= 0; before = puts[0] };
  before = before + puts[1];
  steal(0);
  if
  :: held == 0 -> steal(1)
  :: else
  fi;
  after = puts[0];
  after = after + puts[1];
#ifdef ONE_PASS
  after = before;
#endif
  assert(held > 0 || after != before || saw_none);
  finished == THREADS;
  assert(top[0] - bottom[0] + top[1] - bottom[1] + held == TICKETS)
}
