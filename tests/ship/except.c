// Linked into unit tests for other platforms: leaves out those named in $EXCEPT, as tests/lib.sh does.

#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

__typeof__(_cmocka_run_group_tests) __real__cmocka_run_group_tests;

static bool is_excepted(const char *name) {
  char word[200];
  snprintf(word, sizeof word, " %s ", name);
  const char *names = getenv("EXCEPT");
  return names && strstr(names, word);
}

int __wrap__cmocka_run_group_tests(const char *group, const struct CMUnitTest *tests, size_t count,
                                   CMFixtureFunction setup, CMFixtureFunction teardown) {
  struct CMUnitTest kept[count];
  size_t kept_count = 0;
  for (size_t index = 0; index < count; index++) {
    if (!is_excepted(tests[index].name)) kept[kept_count++] = tests[index];
  }
  return __real__cmocka_run_group_tests(group, kept, kept_count, setup, teardown);
}
