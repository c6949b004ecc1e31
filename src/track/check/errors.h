// The misuses found so far, with their repeats folded. Any thread may call, also from a signal handler:
// nothing here allocates, and recording takes no lock.

#pragma once

#include "capture/format.h"
#include "options/options.h"
#include "track/record.h"

enum { FOUND_BYTES_MAX = 16, ERROR_LIMIT = 4096 };

// Whatever is not known stays zero.
typedef struct {
  uint8_t kind;     // CAPTURE_DOUBLE_FREE...
  uint8_t noticed;  // CAPTURE_AT_FREE...
  uint8_t found_count;
  uint8_t found[FOUND_BYTES_MAX];  // the bytes at `address`
  const void *address;             // the pointer that was passed, or the first wrong byte
  const void *block;
  size_t size, given_size;
  uint64_t origin;  // the block's, as in its record
  stack_id stack, allocated, freed;
  uint32_t freed_thread;
} misuse;

INTERNAL bool checking;  // written at start

// False if there is no memory.
bool errors_start(const option_values *options);
void errors_after_fork_in_child(void);

// Records a misuse and, under the option `abort`, stops the program unless a suppression covers it.
// Call with no lock held.
void errors_report(const misuse *found);

// The same in two steps, for a caller that holds a lock.
void errors_record(const misuse *found);
void errors_stop_if_asked(void);

typedef struct {
  _Atomic uint64_t key;
  _Atomic uint64_t count;
  _Atomic bool ready;   // what follows has been written
  _Atomic bool judged;  // a thread has seen to the option `abort`
  uint32_t thread;
  uint64_t ticks;
  misuse first;
} folded_error;

// Gives the next error after `previous`, which is NULL at first, or NULL.
const folded_error *errors_next(const folded_error *previous);

// How many found no room.
uint64_t errors_dropped(void);
