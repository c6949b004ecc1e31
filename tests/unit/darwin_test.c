// The parts of the library for macOS that any system can run: its thread-local variables, and the answer that
// its malloc zone gives about an address.

#include <limits.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
// cmocka needs those first.
#include <cmocka.h>

#include "heap/heap.h"
#include "heap/tool.h"
#include "os/darwin/thread_local.h"

int *emulated_preset(void);
char *emulated_zeroed(void);

static void *on_a_thread(void *(*work)(void *)) {
  pthread_t thread;
  void *result = NULL;
  assert_int_equal(pthread_create(&thread, NULL, work, NULL), 0);
  pthread_join(thread, &result);
  return result;
}

// Gives where the variables were, if they were as new.
static void *spoil_variables(void *unused) {
  (void)unused;
  bool as_new = *emulated_preset() == 7 && !memchr(emulated_zeroed(), 1, 100) &&
                (uintptr_t)emulated_zeroed() % 256 == 0;
  *emulated_preset() = 8;
  memset(emulated_zeroed(), 1, 100);
  return as_new && *emulated_preset() == 8 ? emulated_preset() : NULL;
}

static void a_new_thread_gets_new_variables_in_an_ended_ones_memory(void **state) {
  void *own = spoil_variables(state);
  void *first = on_a_thread(spoil_variables);
  assert_true(own && first && first != own);
  for (int thread = 0; thread < 20; thread++) assert_ptr_equal(on_a_thread(spoil_variables), first);
  assert_int_equal(*emulated_preset(), 8);
}

static pthread_key_t key;
static int last_seen;

static void count_round(void *value) {
  last_seen = ++*emulated_preset();
  pthread_setspecific(key, value);
}

static void *end_with_destructors(void *unused) {
  *emulated_preset() = 100;
  pthread_setspecific(key, &key);
  return unused;
}

static void variables_last_through_every_round_of_destructors(void **state) {
  (void)state;
  pthread_key_create(&key, count_round);
  on_a_thread(end_with_destructors);
  assert_int_equal(last_seen, 100 + PTHREAD_DESTRUCTOR_ITERATIONS);
}

static void the_heap_owns_the_start_of_each_block_and_nothing_else(void **state) {
  for (size_t size = 32; size < 100 * MIB; size += size / 8) {
    char *blocks[] = {heap_alloc(size), heap_alloc(size), heap_alloc(size)};
    for (size_t at = 0; at < 3; at++) {
      assert_true(heap_owns(blocks[at]));
      assert_false(heap_owns(blocks[at] + 1) || heap_owns(blocks[at] + 16) ||
                   heap_owns(blocks[at] + size - 1));
      heap_free(blocks[at]);
    }
  }
  void *foreign = malloc(100);
  assert_false(heap_owns(foreign) || heap_owns(state) || heap_owns(NULL) || heap_owns((void *)UINTPTR_MAX));
  free(foreign);
}

int main(void) {
  heap_start(&(option_values)OPTION_DEFAULTS, false);
  thread_locals_start();
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_new_thread_gets_new_variables_in_an_ended_ones_memory),
      cmocka_unit_test(variables_last_through_every_round_of_destructors),
      cmocka_unit_test(the_heap_owns_the_start_of_each_block_and_nothing_else),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
