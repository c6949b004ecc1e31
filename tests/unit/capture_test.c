// The capture writer and reader, and what they do with a bad file.

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "report/fuzz.h"
#include "report/sample.h"

enum {
  HEADER_BYTES = CAPTURE_MAGIC_BYTES + 1,
  TRAILER_BYTES = CAPTURE_CHECKSUM_BYTES + CAPTURE_END_MARK_BYTES
};

static bool to_string(void *string, const void *bytes, size_t length) {
  g_string_append_len(string, bytes, (gssize)length);
  return true;
}

static GString *sample(size_t buffer_bytes) {
  GString *file = g_string_new(NULL);
  g_autofree char *buffer = g_malloc(buffer_bytes);
  capture_writer writer;
  capture_begin(&writer, buffer, buffer_bytes, to_string, file);
  write_sample_records(&writer, 0);
  assert_true(capture_end(&writer));
  return file;
}

static GString *sample_records(void) {
  GString *file = sample(64);
  return g_string_erase(g_string_truncate(file, file->len - TRAILER_BYTES), 0, HEADER_BYTES);
}

// Takes `file`.
static void assert_refused(GBytes *file, const char *reason) {
  g_autofree char *problem = NULL;
  assert_null(capture_parse(file, &problem));
  if (!strstr(problem, reason)) fail_msg("\"%s\" lacks \"%s\"", problem, reason);
  g_bytes_unref(file);
}

static void assert_is_sample(GBytes *file) {
  g_autofree char *problem = NULL;
  g_autoptr(capture) from = capture_parse(file, &problem);
  assert_non_null(from);
  assert_int_equal(from->process->pid, 4242);
  assert_int_equal(from->process->peak_bytes, 6ULL << 30);
  assert_string_equal(capture_program(from)->path.bytes, "/nowhere/game");
  assert_memory_equal(capture_program(from)->build_id.bytes, "\x01\x02\x00\xff", 4);
  assert_int_equal(site_at(from, 6)->live_bytes, 5ULL << 30);
  assert_int_equal(site_at(from, held_at(from, 1)->site)->id, 20);
  assert_string_equal(thread_at(from, site_at(from, 3)->thread)->name.bytes, "loader");
  assert_true(error_at(from, 1)->offset == -2);

  frame_cursor cursor = frames_of(from, error_at(from, 2)->stack);
  capture_frame frame;
  assert_true(frame_next(&cursor, &frame) && frame.exact && frame.offset == 0x1700);
  assert_true(frame_next(&cursor, &frame) && !frame.exact && module_at(from, frame.module)->is_program);
  assert_false(frame_next(&cursor, &frame));
}

static void what_is_written_is_read_whatever_the_buffer(void **state) {
  (void)state;
  for (size_t buffer_bytes = 1; buffer_bytes <= 4096; buffer_bytes *= 8) {
    g_autoptr(GBytes) file = g_string_free_to_bytes(sample(buffer_bytes));
    assert_is_sample(file);
  }
}

static bool refuse(void *calls, const void *bytes, size_t length) {
  (void)bytes, (void)length;
  return ++*(int *)calls < 2;
}

static void a_sink_that_fails_is_left_alone_and_reported(void **state) {
  (void)state;
  char buffer[16];
  int calls = 0;
  capture_writer writer;
  capture_begin(&writer, buffer, sizeof buffer, refuse, &calls);
  write_sample_records(&writer, 0);
  assert_false(capture_end(&writer));
  assert_int_equal(calls, 2);
}

static void every_truncation_is_named(void **state) {
  (void)state;
  g_autoptr(GString) file = sample(64);
  for (size_t length = 0; length < file->len; length++)
    assert_refused(g_bytes_new(file->str, length), length ? "is truncated" : "is empty");
}

static void every_flipped_bit_is_refused(void **state) {
  (void)state;
  g_autoptr(GString) file = sample(64);
  uint8_t *bytes = (uint8_t *)file->str;
  for (size_t bit = 0; bit < file->len * 8; bit++) {
    bool in_body = bit / 8 >= HEADER_BYTES && bit / 8 < file->len - CAPTURE_END_MARK_BYTES;
    bytes[bit / 8] ^= 1 << bit % 8;
    assert_refused(g_bytes_new(bytes, file->len), in_body ? "checksum is wrong" : "");
    bytes[bit / 8] ^= 1 << bit % 8;
  }
}

static void a_newer_version_asks_for_a_newer_poolhall(void **state) {
  (void)state;
  GString *file = sample(64);
  file->str[CAPTURE_MAGIC_BYTES]++;
  assert_refused(g_string_free_to_bytes(file), "use a newer poolhall");
}

static void records_and_fields_of_a_later_release_are_skipped(void **state) {
  (void)state;
  // Fields 28 to 31: a number, a signed number, a text and a list.
  static const char unknown[] = "\x70\x05\x75\x03\x7a\x02\x00\x00\x7f\x02\x00\x81\x01";
  g_autoptr(GString) records = sample_records();
  g_string_insert_len(records, (gssize)records->len - 1, unknown, sizeof unknown - 1);
  g_string_append_len(g_string_append_c(records, 99), unknown, sizeof unknown);
  g_autoptr(GBytes) file = sealed(records->str, records->len);
  assert_is_sample(file);
}

static void contradictions_are_named(void **state) {
  (void)state;
#define CASE(record, reason) \
  { record, sizeof(record), reason }
  static const struct {
    const char *record;  // its NUL ends it
    size_t length;
    const char *reason;
  } cases[] = {
      CASE("\x01", "one process"),
      CASE("\x06\x04\x0a", "the same id"),
      CASE("\x06\x04\x63\x08\x63", "missing"),
      CASE("\x06\x04\x63\x18\x01", "loses more than it holds"),
      CASE("\x06\x04\x63\x10\xff\xff\xff\xff\xff\xff\xff\xff\x7f", "larger than any memory"),
      CASE("\x09\x06\x7f", "longer than the file"),
      CASE("\x09\x04\x01", "wrong form"),
      CASE("\x05\x04\x63\x0f\x01\x02", "half a frame"),
  };
  for (size_t index = 0; index < G_N_ELEMENTS(cases); index++) {
    g_autoptr(GString) records =
        g_string_append_len(sample_records(), cases[index].record, (gssize)cases[index].length);
    assert_refused(sealed(records->str, records->len), cases[index].reason);
  }
}

static void mutated_records_are_refused_or_rendered(void **state) {
  (void)state;
  enum { ROUNDS = 2000, SEED = 4 };
  g_autoptr(GRand) random = g_rand_new_with_seed(SEED);
  int taken = 0;
  for (int round = 0; round < ROUNDS; round++) {
    g_autoptr(GString) records = sample_records();
    for (int edits = g_rand_int_range(random, 1, 4); edits; edits--) {
      int at = g_rand_int_range(random, 0, (int)records->len);
      int choice = g_rand_int_range(random, 0, 3);
      if (choice != 0) g_string_erase(records, at, 1);
      if (choice != 1) g_string_insert_c(records, at, (char)g_rand_int(random));
    }
    taken += read_and_render(records->str, records->len);
  }
  assert_in_range(taken, ROUNDS / 20, ROUNDS - ROUNDS / 20);
}

int main(void) {
  g_unsetenv("DEBUGINFOD_URLS");
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(what_is_written_is_read_whatever_the_buffer),
      cmocka_unit_test(a_sink_that_fails_is_left_alone_and_reported),
      cmocka_unit_test(every_truncation_is_named),
      cmocka_unit_test(every_flipped_bit_is_refused),
      cmocka_unit_test(a_newer_version_asks_for_a_newer_poolhall),
      cmocka_unit_test(records_and_fields_of_a_later_release_are_skipped),
      cmocka_unit_test(contradictions_are_named),
      cmocka_unit_test(mutated_records_are_refused_or_rendered),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
