#include "os/darwin/thread_local.h"

#include <string.h>

#include "os/os.h"

enum { VARIABLE_LIMIT = 512, HOME_BYTES = 16 * KIB };

// One thread's variables, which follow this header. It passes to a new thread once its own has ended.
typedef struct home {
  void *variables[VARIABLE_LIMIT];  // by number; NULL until first touched
  _Atomic size_t used_bytes;        // atomic for the thread's signal handlers
  os_lifeline owner;
  struct home *next;
} home;

static pthread_key_t key;
static _Atomic(home *) homes;
static _Atomic size_t variable_count;

// A key is cleared just before its destructor runs, and the destructors that follow may allocate.
static void keep(void *own) {
  pthread_setspecific(key, own);
}

void thread_locals_start(void) {
  if (pthread_key_create(&key, keep) != 0) __builtin_trap();
}

static home *add_home(void) {
  home *added = os_map(NULL, HOME_BYTES);
  if (!added) __builtin_trap();
  os_lifeline_start(&added->owner);
  // The release pairs with the acquire in move_in.
  while (!atomic_compare_exchange_weak_explicit(&homes, &added->next, added, memory_order_release,
                                                memory_order_relaxed)) {
  }
  return added;
}

static home *move_in(void) {
  home *own = atomic_load_explicit(&homes, memory_order_acquire);
  while (own && !os_lifeline_take(&own->owner)) own = own->next;
  if (!own) own = add_home();
  memset(own->variables, 0, sizeof own->variables);
  store_relaxed(&own->used_bytes, sizeof *own);
  keep(own);
  return own;
}

// A thread that loses the race leaves a number unused, so there is room for many more than are needed.
static size_t number_of(emulated_variable *variable) {
  size_t known = load_relaxed(&variable->number);
  if (known) return known;
  size_t fresh = atomic_fetch_add_explicit(&variable_count, 1, memory_order_relaxed) + 1;
  if (fresh >= VARIABLE_LIMIT) __builtin_trap();
  bool first = atomic_compare_exchange_strong_explicit(&variable->number, &known, fresh, memory_order_relaxed,
                                                       memory_order_relaxed);
  return first ? fresh : known;
}

COLD static void *first_touch(emulated_variable *variable) {
  home *own = pthread_getspecific(key);
  if (!own) own = move_in();
  size_t room = variable->size + variable->alignment;
  size_t at = atomic_fetch_add_explicit(&own->used_bytes, room, memory_order_relaxed);
  if (at + room > HOME_BYTES) __builtin_trap();
  void *place = (char *)own + round_up(at, variable->alignment);
  if (variable->initial) {
    memcpy(place, variable->initial, variable->size);
  } else {
    memset(place, 0, variable->size);
  }
  atomic_signal_fence(memory_order_release);
  return own->variables[number_of(variable)] = place;
}

void *__emutls_get_address(emulated_variable *variable) {
  const home *own = pthread_getspecific(key);
  void *place = likely(own) ? own->variables[load_relaxed(&variable->number)] : NULL;
  return likely(place) ? place : first_touch(variable);
}
