#include "track/check/errors.h"

#include <stdlib.h>
#include <string.h>

#include "capture/error_names.h"
#include "os/message.h"
#include "os/os.h"
#include "track/origin.h"
#include "track/scan/roots.h"
#include "track/tracker.h"

bool checking;

enum { PROBES = 64, DAMAGED_BLOCKS = 1 << 16 };

typedef struct {
  folded_error errors[ERROR_LIMIT];
  _Atomic uint64_t damaged[DAMAGED_BLOCKS];  // hashes of the latest blocks to be found damaged
} error_tables;

static error_tables *tables;
static bool aborting, has_suppressions;
static _Atomic bool any, any_unjudged;
static _Atomic uint64_t dropped;

// The parent reports its own errors. The damage that the child inherits stays known, and so unreported.
void errors_after_fork_in_child(void) {
  if (!load_relaxed(&any)) return;
  memset(tables->errors, 0, sizeof tables->errors);
  store_relaxed(&any, false);
  store_relaxed(&dropped, 0);
}

bool errors_start(const option_values *options) {
  size_t bytes = round_up(sizeof *tables, os_page_size());
  tables = os_map_sparse(bytes);
  if (!tables) return false;
  roots_leave_out(tables, bytes);
  aborting = options->abort;
  has_suppressions = options->suppressions;
  return true;
}

static uint64_t mix(uint64_t hash, uint64_t value) {
  hash = (hash ^ value) * UINT64_C(0x9e3779b97f4a7c15);
  return hash ^ hash >> 32;
}

// One wrong write can be seen at a guard page, by each sweep and again at free.
static bool is_known_damage(const misuse *found) {
  bool is_damage = found->kind == CAPTURE_OVERRUN || found->kind == CAPTURE_UNDERRUN ||
                   found->kind == CAPTURE_USE_AFTER_FREE;
  if (!is_damage || !found->block) return false;
  uint64_t hash = mix(mix(mix(0, found->kind), (uintptr_t)found->block), found->origin);
  _Atomic uint64_t *slot = &tables->damaged[hash % DAMAGED_BLOCKS];
  return atomic_exchange_explicit(slot, hash, memory_order_relaxed) == hash;
}

static void describe_first(folded_error *error, const misuse *found) {
  error->first = *found;
  error->thread = origins_own_number();
  error->ticks = ticks_now();
  // These pair with the acquires in errors_next and errors_stop_if_asked.
  atomic_store_explicit(&error->ready, true, memory_order_release);
  store_relaxed(&any, true);
  atomic_store_explicit(&any_unjudged, aborting, memory_order_release);
}

void errors_record(const misuse *found) {
  if (is_known_damage(found)) return;
  uint64_t key = mix(mix(mix(mix(0, found->kind), found->stack), found->allocated), found->freed) | 1;
  for (size_t probe = 0; probe < PROBES; probe++) {
    folded_error *error = &tables->errors[(key / 2 + probe) % ERROR_LIMIT];
    uint64_t held = 0;
    if (atomic_compare_exchange_strong_explicit(&error->key, &held, key, memory_order_relaxed,
                                                memory_order_relaxed)) {
      describe_first(error, found);
    } else if (held != key) {
      continue;
    }
    atomic_fetch_add_explicit(&error->count, 1, memory_order_relaxed);
    return;
  }
  atomic_fetch_add_explicit(&dropped, 1, memory_order_relaxed);
}

static void judge(folded_error *error) {
  static _Atomic bool stopped;  // the program's handler of SIGABRT may allocate
  if (load_relaxed(&stopped) || atomic_exchange_explicit(&error->judged, true, memory_order_relaxed)) return;
  if (has_suppressions && tracker_is_suppressed(error)) return;
  if (atomic_exchange_explicit(&stopped, true, memory_order_relaxed)) return;
  complain("%s at %p; stopping, as --abort asks", error_kind_name(error->first.kind), error->first.address);
  abort();
}

void errors_stop_if_asked(void) {
  if (!load_relaxed(&any_unjudged) || !atomic_exchange_explicit(&any_unjudged, false, memory_order_acquire))
    return;
  for (const folded_error *error = errors_next(NULL); error; error = errors_next(error))
    judge((folded_error *)error);
}

void errors_report(const misuse *found) {
  errors_record(found);
  errors_stop_if_asked();
}

const folded_error *errors_next(const folded_error *previous) {
  if (!load_relaxed(&any)) return NULL;
  const folded_error *error = previous ? previous + 1 : tables->errors;
  for (; error < tables->errors + ERROR_LIMIT; error++) {
    if (atomic_load_explicit(&error->ready, memory_order_acquire)) return error;
  }
  return NULL;
}

uint64_t errors_dropped(void) {
  return load_relaxed(&dropped);
}
