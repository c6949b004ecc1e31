// Learns whether the program fills its big blocks. Those that it fills should be faulted ahead, in huge
// pages. Those that it takes as a worst case and barely touches must stay unbacked, as on glibc.
// It judges by the previous block of about the same size. Any thread may call.

#pragma once

#include "heap/run.h"
#include "os/lock.h"

typedef enum {
  DENSITY_SPARSE,   // too much is unproven already
  DENSITY_UNKNOWN,  // worth the risk
  DENSITY_FILLED,
} density;

// What to expect of a block that needs memory which the program has not had before.
density density_predict(size_t size);

// Notes such a block, whose zero_tail is still right.
void density_watch(run *block);

// Call before a block that is in_doubt is freed or resized. Gives whether such blocks are filled.
bool density_settle(run *block);

void density_visit_locks(os_lock_action *action);
