// Sends each request for a stack to the calling thread's guesses and walker, and picks the moment to load the
// unwinder.

#include "track/stacks/stacks.h"

#include "os/loader.h"
#include "os/message.h"
#include "os/os.h"
#include "track/stacks/chains.h"
#include "track/stacks/guesses.h"
#include "track/stacks/modules.h"
#include "track/stacks/plain.h"
#include "track/stacks/tables_lock.h"

// What one thread remembers of its stacks. When the thread ends, the next new one takes the seat.
typedef struct seat {
  guesses guesses;
  walker *walker;
  uint32_t generation;  // of the sites that those two know
  volatile bool busy;   // in a walk, which a signal handler must leave alone
  os_lifeline owner;
  struct seat *next;
} seat;

enum { UNWINDER_AWAITED, UNWINDER_LOADING, UNWINDER_LOADED, UNWINDER_MISSING };

static _Atomic int unwinder;
static bool verifying;
static os_module loader;
static os_module libc;
static seat *seats;  // under the tables' lock

// NULL until the unwinder is settled, so that the fast path need not ask.
static _Thread_local seat *mine;

static bool holds(const os_module *module, uintptr_t pc) {
  return pc - module->start < module->end - module->start;
}

bool stacks_start(unsigned max_depth, bool verify) {
  os_loader_start();
  verifying = verify;
  loader = os_loader_module();
  libc = os_libc_module();
  size_t depth = min_size(max_size(max_depth, 1), STACK_DEPTH_LIMIT);
  walker_set_depth(depth);
  plain_start(depth);
  uint32_t program;
  return unwinder_stack_start() && sites_start() && chains_start() &&
         modules_find(os_program_module().start, &program);
}

bool stacks_load_unwinder(void) {
  int state = UNWINDER_AWAITED;
  if (!atomic_compare_exchange_strong_explicit(&unwinder, &state, UNWINDER_LOADING, memory_order_relaxed,
                                               memory_order_relaxed)) {
    return state != UNWINDER_MISSING;
  }
  const char *failure = unwinder_load();
  if (failure) {
    complain(
        "stacks will show one frame only, as libunwind did not load (%s); install it (on Debian, "
        "libunwind8%s)",
        failure, sizeof failure == sizeof(uint32_t) ? ":i386" : "");
  }
  plain_complete_early(!failure);
  // Relaxed: whoever sees this goes on to take the tables' lock, which plain_complete_early has dropped.
  store_relaxed(&unwinder, failure ? UNWINDER_MISSING : UNWINDER_LOADED);
  return !failure;
}

void stacks_after_dlclose(void) {
  sites_review();
}

// Other constructors may run before ours, and allocate a great deal. dlopen is safe for them, but
// not for the loader, and for libc only as a last resort: it may be in dlerror.
static stack_id early_stack(const os_frame *first, bool exact) {
  bool may_load = !exact && os_loader_is_ready() && !holds(&loader, first->pc);
  if (may_load && !holds(&libc, first->pc)) stacks_load_unwinder();
  stack_id id = plain_early_stack(first, exact);
  if (id != STACK_UNKNOWN || !may_load) return id;
  stacks_load_unwinder();
  return plain_early_stack(first, exact);
}

static NOINLINE void forget(seat *taken) {
  taken->generation = load_relaxed(&sites_generation);
  walker_forget(taken->walker);
  guesses_forget(&taken->guesses);
}

static seat *take_seat(void) {
  for (seat *left = seats; left; left = left->next) {
    if (!os_lifeline_take(&left->owner)) continue;
    forget(left);
    left->busy = false;
    return left;
  }
  seat *added = storage_take(sizeof *added);
  if (!added || !(added->walker = walker_create())) return NULL;
  os_lifeline_start(&added->owner);
  added->next = seats;
  seats = added;
  return added;
}

static NOINLINE stack_id walk(seat *taken, const os_frame *first) {
  stack_id id = walker_walk(taken->walker, first);
  guesses_learn(&taken->guesses, first, id, taken->walker);
  return id;
}

ALWAYS_INLINE stack_id guess_or_walk(seat *taken, const os_frame *first) {
  taken->busy = true;
  atomic_signal_fence(memory_order_seq_cst);
  if (unlikely(taken->generation != load_relaxed(&sites_generation))) forget(taken);
  stack_id id = guesses_try(&taken->guesses, first);
  if (unlikely(id == STACK_UNKNOWN)) id = walk(taken, first);
  atomic_signal_fence(memory_order_seq_cst);
  taken->busy = false;
  return id;
}

static NOINLINE stack_id take_stack(const os_frame *first, bool exact) {
  if (inside_unwinder()) return STACK_OURS;
  // The loader allocates before it maps a module, so an unload is seen in time even if dlclose was not.
  if (holds(&loader, first->pc)) sites_review();
  if (load_relaxed(&unwinder) < UNWINDER_LOADED) return early_stack(first, exact);
  if (exact) return plain_stack(first, exact);
  if (!mine && stack_tables_lock()) {
    if (!mine) mine = take_seat();
    stack_tables_unlock();
  }
  if (!mine || mine->busy) return plain_stack(first, exact);
  stack_id id = guess_or_walk(mine, first);
  if (verifying) plain_verify(first, id);
  return id;
}

stack_id stacks_current(const os_frame *caller) {
  seat *taken = mine;
  if (unlikely(!taken || taken->busy || verifying || holds(&loader, caller->pc)))
    return take_stack(caller, false);
  return guess_or_walk(taken, caller);
}

stack_id stacks_interrupted(const void *context) {
  os_frame first = os_interrupted_frame(context);
  return take_stack(&first, true);
}
