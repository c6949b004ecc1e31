// The stack walker on a machine where libunwind is not installed.

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>
#include <unistd.h>

#include <cmocka.h>

#include "stacks/observer.h"

void *__real_dlopen(const char *file, int flags);

void *__wrap_dlopen(const char *file, int flags) {
  return __real_dlopen(strstr(file, "libunwind") ? "libunwind-absent.so.8" : file, flags);
}

static char message[512];

// Before main, whose first allocation would try to load it.
__attribute__((constructor)) static void keep_the_message(void) {
  int ends[2];
  int real = dup(STDERR_FILENO);
  if (pipe(ends) != 0) _exit(1);
  dup2(ends[1], STDERR_FILENO);
  here();
  dup2(real, STDERR_FILENO);
  close(ends[1]);
  if (read(ends[0], message, sizeof message - 1) < 0) _exit(1);
}

static void the_message_names_the_cause_and_the_cure(void **state) {
  (void)state;
  assert_false(stacks_load_unwinder());
  assert_non_null(strstr(message, "libunwind-absent.so.8"));
  assert_non_null(strstr(message, "install"));
}

static void a_stack_is_its_first_frame_and_cut(void **state) {
  (void)state;
  assert_string_equal(describe(here()), "here ...");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(the_message_names_the_cause_and_the_cure),
      cmocka_unit_test(a_stack_is_its_first_frame_and_cut),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
