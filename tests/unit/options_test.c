// The option parser: every spelling that users type, and every way for a number to be too large.

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#include <cmocka.h>

#include "options/options.h"

#define EACH(text, ...) \
  for (const char *const *(text) = (const char *const[]){__VA_ARGS__, NULL}; *(text); (text)++)

static const size_t KIB = 1024, MIB = 1024 * KIB, GIB = 1024 * MIB;

static option_values values;
static char complaints[512];

static int reset(void **state) {
  (void)state;
  values = (option_values)OPTION_DEFAULTS;
  complaints[0] = '\0';
  return 0;
}

static const char *parse(const char *name, const char *text) {
  size_t index = option_find(name, strlen(name));
  assert_true(index < OPTION_COUNT);
  option which = option_at(index);
  return option_parse(&which, text, &values);
}

static void assert_size(const char *text, size_t expected) {
  values.prewarm = expected + 1;
  if (parse("prewarm", text)) fail_msg("\"%s\" was refused", text);
  assert_int_equal(values.prewarm, expected);
}

static void assert_refused(const char *name, const char *text) {
  unsigned char before[sizeof values];
  memcpy(before, &values, sizeof values);
  if (!parse(name, text)) fail_msg("%s took \"%s\"", name, text);
  assert_memory_equal(before, &values, sizeof values);
}

static void note_complaint(const char *variable, const char *expected) {
  size_t used = strlen(complaints);
  snprintf(complaints + used, sizeof complaints - used, "%s:%s;", variable, expected ? expected : "unknown");
}

static void sizes_take_every_usual_spelling(void **state) {
  (void)state;
  EACH(text, "67108864", "67108864B", "65536k", "64M", "64m", "64MB", "64MiB", "64 mib", "064M", "64.0M",
       " \t64M\r\n", "0.0625G")
  assert_size(*text, 64 * MIB);
  assert_size("0", 0);
  assert_size("12 bytes", 12);
  assert_size("1.5G", GIB + GIB / 2);
  assert_size("0.1K", 102);
}

static void what_is_not_a_size_is_refused(void **state) {
  (void)state;
  EACH(text, "", " ", "M", "-1", "64X", "64MM", "64Mi B", "1,5G", "1.5", "1.5B", "1.2.3M", "0x10", "1e6",
       "6 4", "64M|", "64|b")
  assert_refused("prewarm", *text);
}

static void sizes_never_wrap(void **state) {
  (void)state;
  EACH(text, "9223372036854775808", "18446744073709551615", "18446744073709551616", "18446744073709551617",
       "184467440737095516160", "99999999999999999999999999", "8388608T", "16777216T", "17179869185G")
  assert_refused("prewarm", *text);
}

static void every_power_of_two_is_exact_or_refused(void **state) {
  (void)state;
  const char *const units[] = {"", "K", "M", "G", "T"};
  for (unsigned unit = 0; unit < sizeof units / sizeof *units; unit++) {
    for (unsigned power = 0; power < 64; power++) {
      char text[32];
      snprintf(text, sizeof text, "%llu%s", 1ULL << power, units[unit]);
      unsigned bits = power + 10 * unit;
      if (bits < 8 * sizeof(size_t) - 1) {
        assert_size(text, (size_t)1 << bits);
      } else {
        assert_refused("prewarm", text);
      }
    }
  }
}

static void flags_take_words_in_any_case(void **state) {
  (void)state;
  EACH(text, "1", "yes", "ON", "True", "1\r") {
    values.stats = false;
    assert_null(parse("stats", *text));
    assert_true(values.stats);
  }
  EACH(text, "0", "No", "off", "FALSE", " 0\r\n") {
    values.stats = true;
    assert_null(parse("stats", *text));
    assert_false(values.stats);
  }
  EACH(text, "", "2", "o", "yess", "0|1") assert_refused("stats", *text);
}

static void a_choice_is_its_position(void **state) {
  (void)state;
  assert_null(parse("background", "OFF\r"));
  assert_int_equal(values.background, BACKGROUND_OFF);
  assert_null(parse("background", "on"));
  assert_int_equal(values.background, BACKGROUND_ON);
  assert_null(parse("background", "Auto"));
  assert_int_equal(values.background, BACKGROUND_AUTO);
  assert_string_equal(parse("background", "of"), "auto|on|off");
}

static void numbers_are_whole_and_bounded(void **state) {
  (void)state;
  assert_null(parse("top", " 2147483647\r"));
  assert_int_equal(values.top, INT32_MAX);
  EACH(text, "", "-1", "1.5", "3k", "2147483648", "4294967297", "18446744073709551617")
  assert_refused("top", *text);
}

static void every_option_is_found_by_its_whole_name(void **state) {
  (void)state;
  for (size_t index = 0; index < OPTION_COUNT; index++) {
    const char *name = option_at(index).name;
    assert_int_equal(option_find(name, strlen(name)), index);
    assert_int_not_equal(option_find(name, strlen(name) - 1), index);
  }
  assert_int_equal(option_find("ERROR_EXITCODE=1", strlen("ERROR_EXITCODE")), OPTION_INDEX_error_exitcode);
  assert_int_equal(option_find("", 0), OPTION_COUNT);
}

static void the_environment_sets_options_and_names_what_is_wrong(void **state) {
  (void)state;
  char *environment[] = {"",
                         "P",
                         "POOLHALL=1",
                         "POOLHALL_NO_VALUE",
                         "POOLHALL_STATS=1\r",
                         "POOLHALL_BUDGET=",
                         "POOLHALL_STAT=1",
                         "POOLHALL_FORGIVE=maybe",
                         "POOLHALL_prewarm=2M",
                         "POOLHALL_JSON=a=b c.json",
                         NULL};
  options_from_environment(NULL, &values, note_complaint);
  options_from_environment(environment, &values, note_complaint);
  assert_true(values.stats);
  assert_false(values.forgive);
  assert_int_equal(values.budget, 0);
  assert_int_equal(values.prewarm, 2 * MIB);
  assert_string_equal(values.json, "a=b c.json");
  assert_string_equal(complaints, "POOLHALL_STAT=1:unknown;POOLHALL_FORGIVE=maybe:1 or 0;");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test_setup(sizes_take_every_usual_spelling, reset),
      cmocka_unit_test_setup(what_is_not_a_size_is_refused, reset),
      cmocka_unit_test_setup(sizes_never_wrap, reset),
      cmocka_unit_test_setup(every_power_of_two_is_exact_or_refused, reset),
      cmocka_unit_test_setup(flags_take_words_in_any_case, reset),
      cmocka_unit_test_setup(a_choice_is_its_position, reset),
      cmocka_unit_test_setup(numbers_are_whole_and_bounded, reset),
      cmocka_unit_test_setup(every_option_is_found_by_its_whole_name, reset),
      cmocka_unit_test_setup(the_environment_sets_options_and_names_what_is_wrong, reset),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
