// The heap stays whole whichever of its system calls fails, and under a budget makes none.

#include <errno.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "heap/fixture.h"

enum { PAST_THE_LAST_CALL = 99 };

static model calls;
static size_t calls_made, first_failure, last_failure;

static bool is_memory_call(long number) {
  return number == SYS_mmap || number == SYS_munmap || number == SYS_mremap || number == SYS_madvise ||
         number == SYS_mincore;
}

static long fail_some(long number, long arguments[6]) {
  if (!is_memory_call(number)) return real_system_call(number, arguments);
  calls_made++;
  return calls_made >= first_failure && calls_made <= last_failure ? -ENOMEM
                                                                   : real_system_call(number, arguments);
}

// A short run that makes every kind of system call.
static void exercise(void) {
  for (int step = 0; step < 500; step++) model_step(&calls);
  void *large = heap_alloc(40 * MIB);
  void *larger = large ? heap_resize(large, 50 * MIB) : NULL;
  if (large) heap_free(larger ? larger : large);
  void *medium[3];
  for (size_t i = 0; i < 3; i++) medium[i] = heap_alloc(2 * MIB);
  for (size_t i = 0; i < 3; i++) {
    if (medium[i]) heap_free(medium[i]);
  }
  heap_trim();
  for (int step = 0; step < 200; step++) model_step(&calls);
}

static void fail_and_recover(void) {
  calls = (model){.random = 7, .may_fail = true};
  on_system_call = fail_some;
  start_default_heap();
  errno = EDOM;
  exercise();
  assert_int_equal(errno, EDOM);
  if (calls_made < first_failure) _exit(PAST_THE_LAST_CALL);
  on_system_call = NULL;
  calls.may_fail = false;
  for (int step = 0; step < 200; step++) model_step(&calls);
  model_finish(&calls);
  assert_int_equal(bytes_in_use(), 0);
  _exit(EXIT_SUCCESS);
}

static void fail_from_each_call(size_t further_failures) {
  for (first_failure = 1;; first_failure++) {
    last_failure = first_failure + further_failures;
    pid_t child = fork();
    if (child == 0) fail_and_recover();
    int status = -1;
    waitpid(child, &status, 0);
    if (WIFEXITED(status) && WEXITSTATUS(status) == PAST_THE_LAST_CALL) break;
    if (status != 0) fail_msg("wait status %#x when call %zu failed", status, first_failure);
  }
  assert_true(first_failure > 20);
}

static void any_one_system_call_may_fail(void) {
  fail_from_each_call(0);
}

static void all_system_calls_may_fail_from_any_point(void) {
  fail_from_each_call(SIZE_MAX / 2);
}

static void a_budget_needs_no_system_call_and_ends_in_null(void) {
  heap_start(&(option_values){.budget = 8 * MIB}, false);
  on_system_call = fail_some;
  calls.may_fail = true;
  for (int step = 0; step < 50000; step++) model_step(&calls);
  assert_true(calls.failures > 0);
  model_finish(&calls);
  heap_trim();
  size_t got = 0;
  while (heap_alloc(16)) got += 16;
  assert_in_range(got, 7 * MIB, 8 * MIB);
  assert_int_equal(calls_made, 0);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      HEAP_TEST(any_one_system_call_may_fail),
      HEAP_TEST(all_system_calls_may_fail_from_any_point),
      HEAP_TEST(a_budget_needs_no_system_call_and_ends_in_null),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
