// A pprof profile: the protocol buffer perftools.profiles.Profile, which pprof also reads uncompressed.
// Repeated fields may come in any order, so each string, function and location is written at its first use.

#include <string.h>

#include "cli/report/progress.h"
#include "cli/report/render.h"
#include "cli/report/words.h"

enum { WIRE_VARINT = 0, WIRE_BYTES = 2 };
enum {
  PROFILE_SAMPLE_TYPE = 1,
  PROFILE_SAMPLE,
  PROFILE_MAPPING,
  PROFILE_LOCATION,
  PROFILE_FUNCTION,
  PROFILE_STRING,
  PROFILE_TIME = 9,
  PROFILE_DURATION,
  PROFILE_DEFAULT_TYPE = 14
};
enum { TYPE_NAME = 1, TYPE_UNIT };
enum { SAMPLE_LOCATION = 1, SAMPLE_VALUE, SAMPLE_LABEL };
enum { LABEL_KEY = 1, LABEL_TEXT };
enum { MAPPING_ID = 1, MAPPING_LIMIT = 3, MAPPING_FILE = 5, MAPPING_BUILD_ID, MAPPING_HAS_FUNCTIONS };
enum { LOCATION_ID = 1, LOCATION_MAPPING, LOCATION_ADDRESS, LOCATION_LINE };
enum { LINE_FUNCTION = 1, LINE_NUMBER };
enum { FUNCTION_ID = 1, FUNCTION_NAME, FUNCTION_FILE = 4 };

typedef struct {
  FILE *out;
  const findings *found;
  GHashTable *strings, *functions, *locations;
} profile;

static GString *message(void) {
  return g_string_new(NULL);
}

static void add_varint(GString *to, uint64_t value) {
  for (; value >= 0x80; value >>= 7) g_string_append_c(to, (char)(value | 0x80));
  g_string_append_c(to, (char)value);
}

static GString *with_number(GString *to, unsigned field, uint64_t value) {
  add_varint(to, field << 3 | WIRE_VARINT);
  add_varint(to, value);
  return to;
}

// Frees `inner`.
static GString *with_message(GString *to, unsigned field, GString *inner) {
  add_varint(to, field << 3 | WIRE_BYTES);
  add_varint(to, inner->len);
  g_string_append_len(to, inner->str, (gssize)inner->len);
  g_string_free(inner, TRUE);
  return to;
}

// Frees `fields`.
static void write_fields(profile *into, GString *fields) {
  fwrite(fields->str, 1, fields->len, into->out);
  g_string_free(fields, TRUE);
}

static void write_message(profile *into, unsigned field, GString *inner) {
  write_fields(into, with_message(message(), field, inner));
}

// Gives the position of `key` among those that `table` has seen, and whether it is new.
static bool intern(GHashTable *table, const char *key, uint64_t *position) {
  void *found = NULL;
  bool is_new = !g_hash_table_lookup_extended(table, key, NULL, &found);
  *position = is_new ? g_hash_table_size(table) : GPOINTER_TO_UINT(found);
  if (is_new) g_hash_table_insert(table, g_strdup(key), GUINT_TO_POINTER(*position));
  return is_new;
}

static GString *with_text(profile *into, GString *to, unsigned field, const char *text) {
  g_autofree char *valid = g_utf8_make_valid(text ? text : "", -1);
  uint64_t position = 0;
  if (intern(into->strings, valid, &position)) write_message(into, PROFILE_STRING, g_string_new(valid));
  return with_number(to, field, position);
}

static uint64_t function_id(profile *into, const char *name, const char *file) {
  g_autofree char *key = g_strconcat(name, "\n", file, NULL);
  uint64_t position = 0;
  if (intern(into->functions, key, &position)) {
    GString *function = with_number(message(), FUNCTION_ID, position + 1);
    with_text(into, function, FUNCTION_NAME, name);
    write_message(into, PROFILE_FUNCTION, with_text(into, function, FUNCTION_FILE, file));
  }
  return position + 1;
}

static uint64_t location_id(profile *into, capture_frame frame) {
  location *where = symbols_locate(into->found->names, frame);
  if (!g_hash_table_add(into->locations, where)) return where->number + 1;
  GString *entry = with_number(message(), LOCATION_ID, where->number + 1);
  with_number(with_number(entry, LOCATION_MAPPING, frame.module), LOCATION_ADDRESS, frame.offset);
  g_autofree char *address = address_in_words(into->found->from, frame);
  const GArray *sources = symbols_sources(into->found->names, where);
  for (guint index = 0; index < sources->len; index++) {
    const source_frame *source = &g_array_index(sources, source_frame, index);
    uint64_t function = function_id(into, source->function ? source->function : address, source->file);
    with_message(entry, LOCATION_LINE,
                 with_number(with_number(message(), LINE_FUNCTION, function), LINE_NUMBER, source->line));
  }
  write_message(into, PROFILE_LOCATION, entry);
  return where->number + 1;
}

static void write_samples(profile *into, const GArray *shares, bool are_lost) {
  const capture *from = into->found->from;
  for (guint index = 0; index < shares->len && !ferror(into->out); index++) {
    progress_show("writing stacks: %u of %u", index, shares->len);
    const share *part = &g_array_index(shares, share, index);
    const capture_site *site = site_at(from, part->site);
    GString *locations = message();
    capture_frame frame;
    for (frame_cursor cursor = frames_of(from, site->stack); frame_next(&cursor, &frame);)
      add_varint(locations, location_id(into, frame));
    GString *sample = with_message(message(), SAMPLE_LOCATION, locations);
    amount lost = are_lost ? part->size : (amount){0};
    const uint64_t values[] = {lost.blocks, lost.bytes, part->size.blocks, part->size.bytes};
    for (size_t each = 0; each < G_N_ELEMENTS(values); each++)
      with_number(sample, SAMPLE_VALUE, values[each]);
    if (site->tag) {
      GString *label = with_text(into, message(), LABEL_KEY, "tag");
      with_message(sample, SAMPLE_LABEL,
                   with_text(into, label, LABEL_TEXT, tag_at(from, site->tag)->name.bytes));
    }
    write_message(into, PROFILE_SAMPLE, sample);
  }
}

static void write_mapping(profile *into, guint index) {
  const capture_module *module = module_at(into->found->from, index);
  g_autofree char *build_id = hex_of(module->build_id, "");
  GString *mapping = with_number(with_number(message(), MAPPING_ID, index), MAPPING_LIMIT, UINT32_MAX);
  with_text(into, with_text(into, mapping, MAPPING_FILE, module->path.bytes), MAPPING_BUILD_ID, build_id);
  write_message(into, PROFILE_MAPPING, with_number(mapping, MAPPING_HAS_FUNCTIONS, true));
}

void render_pprof(FILE *out, const findings *found, const option_values *options) {
  static const char *const types[][2] = {{"lost_objects", "count"},
                                         {"lost_space", "bytes"},
                                         {"inuse_objects", "count"},
                                         {"inuse_space", "bytes"}};
  const capture *from = found->from;
  g_autoptr(GHashTable) strings = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr(GHashTable) functions = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr(GHashTable) locations = g_hash_table_new(NULL, NULL);
  profile into = {out, found, strings, functions, locations};
  // The first string must be the empty one.
  g_string_free(with_text(&into, message(), 0, ""), TRUE);
  for (size_t index = 0; index < G_N_ELEMENTS(types); index++) {
    GString *type = with_text(&into, message(), TYPE_NAME, types[index][0]);
    write_message(&into, PROFILE_SAMPLE_TYPE, with_text(&into, type, TYPE_UNIT, types[index][1]));
  }
  // pprof takes the first mapping for the program's.
  for (int programs = 1; programs >= 0; programs--) {
    for (guint index = 1; index < from->module_table->len; index++) {
      if ((module_at(from, index)->is_program != 0) == programs) write_mapping(&into, index);
    }
  }
  GString *rest = with_number(message(), PROFILE_TIME, from->process->started_ns);
  with_number(rest, PROFILE_DURATION, from->process->elapsed_ns);
  bool about_leaks = found->lost->len && !options->reachable;
  write_fields(&into,
               with_text(&into, rest, PROFILE_DEFAULT_TYPE, about_leaks ? "lost_space" : "inuse_space"));
  write_samples(&into, found->lost, true);
  write_samples(&into, found->kept, false);
}
