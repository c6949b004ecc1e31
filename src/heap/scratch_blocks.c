#include "heap/scratch_blocks.h"

#include "heap/background.h"
#include "os/os.h"

// Without a background thread, nothing gives the memory back once the program is idle. So it takes a habit.
enum { FREES_IN_HABIT = 8, CREDIT_MAX = 8 };

// Races only blur the counts.
static _Atomic unsigned frees, credit;

void scratch_blocks_note_free(size_t size) {
  // A filter may kill for asking about limits, unless it is one that the background thread lives with.
  if (os_is_sandboxed() && !background_is_running()) return;
  if (size >= SCRATCH_BYTES_MAX || os_address_space_is_scarce()) return;
  if (!background_is_running() && load_relaxed(&frees) < FREES_IN_HABIT) {
    store_relaxed(&frees, load_relaxed(&frees) + 1);
  } else if (load_relaxed(&credit) < CREDIT_MAX) {
    store_relaxed(&credit, load_relaxed(&credit) + 1);
  }
}

bool scratch_blocks_claim(size_t size) {
  unsigned left = size < SCRATCH_BYTES_MAX ? load_relaxed(&credit) : 0;
  if (left) store_relaxed(&credit, left - 1);
  return left;
}
