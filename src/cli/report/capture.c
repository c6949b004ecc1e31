// Decodes a capture and checks it. The file may hold anything: memory and time stay in step with its size.

#include "cli/report/capture.h"

#include <inttypes.h>
#include <string.h>
#include <zlib.h>

enum { TRAILER_BYTES = CAPTURE_CHECKSUM_BYTES + CAPTURE_END_MARK_BYTES };

typedef struct {
  const uint8_t *at, *end;
  const char *damage;  // the first thing found wrong; reading then stops
} input;

typedef struct {
  uint64_t number;
  unsigned wire;
  uint64_t value;       // or the length of a text or list
  const uint8_t *body;  // of a text or list
} field;

static void note_damage(input *in, const char *damage) {
  if (!in->damage) in->damage = damage;
  in->at = in->end;
}

static inline uint64_t take_varint(input *in) {
  uint64_t value = 0;
  for (unsigned shift = 0; shift < 64 && in->at < in->end; shift += 7) {
    uint8_t byte = *in->at++;
    value |= (uint64_t)(byte & 0x7f) << shift;
    if (byte < 0x80) return value;
  }
  note_damage(in, "a number does not end");
  return 0;
}

// Gives false at the end of the record.
static bool take_field(input *in, field *taken) {
  uint64_t key = take_varint(in);
  if (!key) return false;
  *taken = (field){.number = key >> CAPTURE_WIRE_BITS, .wire = key & ((1 << CAPTURE_WIRE_BITS) - 1)};
  taken->value = take_varint(in);
  taken->body = in->at;
  if (taken->wire < CAPTURE_WIRE_TEXT) return !in->damage;
  if (taken->value > (uint64_t)(in->end - in->at)) {
    note_damage(in, "a field is longer than the file");
  } else if (taken->wire == CAPTURE_WIRE_TEXT) {
    in->at += taken->value;
  } else {
    for (uint64_t left = taken->value; left; left--) take_varint(in);
  }
  return !in->damage;
}

static bool has_wire(input *in, const field *taken, unsigned wire) {
  if (taken->wire != wire) note_damage(in, "a field has the wrong form");
  return taken->wire == wire;
}

#define VALUE_NUMBER taken.value
#define VALUE_SIGNED (int64_t)(taken.value & 1 ? ~(taken.value >> 1) : taken.value >> 1)
#define VALUE_TEXT                                                                         \
  (capture_text) {                                                                         \
    g_string_chunk_insert_len(into->texts, (const char *)taken.body, (gssize)taken.value), \
        (size_t)taken.value                                                                \
  }
#define STORE_FIELD(key, kind, name)                                           \
  case key:                                                                    \
    if (has_wire(in, &taken, CAPTURE_WIRE_##kind)) record.name = VALUE_##kind; \
    break;

#define BLANK_NUMBER 0
#define BLANK_SIGNED 0
#define BLANK_TEXT \
  { "", 0 }
#define BLANK_FIELD(number, kind, name) .name = BLANK_##kind,

#define DEFINE_TAKE(type, name, FIELDS)               \
  static void take_##name(input *in, capture *into) { \
    capture_##name record = {FIELDS(BLANK_FIELD)};    \
    for (field taken; take_field(in, &taken);) {      \
      switch (taken.number) {                         \
        FIELDS(STORE_FIELD)                           \
        default:                                      \
          break;                                      \
      }                                               \
    }                                                 \
    g_array_append_val(into->name##_table, record);   \
  }
CAPTURE_FLAT_RECORDS(DEFINE_TAKE)

static void take_stack(input *in, capture *into) {
  stored_stack stack = {0};
  capture_stack record = {0};
  for (field taken; take_field(in, &taken);) {
    switch (taken.number) {
      CAPTURE_STACK_FIELDS(STORE_FIELD)
      case CAPTURE_STACK_FRAMES:
        if (!has_wire(in, &taken, CAPTURE_WIRE_LIST)) break;
        if (taken.value % CAPTURE_NUMBERS_PER_FRAME) note_damage(in, "a stack ends in half a frame");
        stack.frames = taken.body;
        stack.frame_count = (size_t)(taken.value / CAPTURE_NUMBERS_PER_FRAME);
        break;
      default:
        break;
    }
  }
  stack.record = record;
  g_array_append_val(into->stack_table, stack);
}

#define TAKE_RECORD(type, name, FIELDS) \
  case type:                            \
    take_##name(in, into);              \
    break;

static void take_records(input *in, capture *into) {
  while (in->at < in->end) {
    switch (take_varint(in)) {
      CAPTURE_RECORDS(TAKE_RECORD)
      default:
        for (field unknown; take_field(in, &unknown);) continue;
    }
  }
}

// Maps the id that starts each record of `table` to the record's index.
static GHashTable *index_by_id(input *in, GArray *table) {
  GHashTable *indexes = g_hash_table_new(g_int64_hash, g_int64_equal);
  size_t record_bytes = g_array_get_element_size(table);
  for (guint index = 0; index < table->len; index++) {
    if (!g_hash_table_insert(indexes, table->data + index * record_bytes, GUINT_TO_POINTER(index)))
      note_damage(in, "two records have the same id");
  }
  return indexes;
}

static void resolve(input *in, GHashTable *indexes, uint64_t *reference) {
  if (!*reference) return;
  *reference = GPOINTER_TO_UINT(g_hash_table_lookup(indexes, reference));
  if (!*reference) note_damage(in, "a record refers to one that is missing");
}

static void resolve_play(input *in, capture *whole, GHashTable *sites) {
  g_autoptr(GHashTable) frames = index_by_id(in, whole->worst_frame_table);
  for (guint index = 1; index < whole->frame_site_table->len; index++) {
    capture_frame_site *part = &g_array_index(whole->frame_site_table, capture_frame_site, index);
    resolve(in, frames, &part->worst_frame);
    resolve(in, sites, &part->site);
  }
  for (guint index = 1; index < whole->site_use_table->len; index++)
    resolve(in, sites, &g_array_index(whole->site_use_table, capture_site_use, index).site);
  for (guint index = 1; index < whole->trend_table->len; index++) {
    capture_trend *trend = &g_array_index(whole->trend_table, capture_trend, index);
    resolve(in, sites, &trend->site);
    if (trend->point >= CAPTURE_TREND_POINTS) note_damage(in, "a trend has too many points");
  }
}

static void resolve_references(input *in, capture *whole) {
  g_autoptr(GHashTable) threads = index_by_id(in, whole->thread_table);
  g_autoptr(GHashTable) tags = index_by_id(in, whole->tag_table);
  g_autoptr(GHashTable) stacks = index_by_id(in, whole->stack_table);
  g_autoptr(GHashTable) sites = index_by_id(in, whole->site_table);
  whole->module_by_id = index_by_id(in, whole->module_table);
  resolve_play(in, whole, sites);
  for (guint index = 1; index < whole->site_table->len; index++) {
    capture_site *site = &g_array_index(whole->site_table, capture_site, index);
    resolve(in, stacks, &site->stack);
    resolve(in, tags, &site->tag);
    resolve(in, threads, &site->thread);
  }
  for (guint index = 1; index < whole->held_table->len; index++) {
    capture_held *held = &g_array_index(whole->held_table, capture_held, index);
    resolve(in, sites, &held->leak);
    resolve(in, sites, &held->site);
    if (!held->leak || !held->site) note_damage(in, "lost blocks belong to no site");
  }
  for (guint index = 1; index < whole->error_table->len; index++) {
    capture_error *error = &g_array_index(whole->error_table, capture_error, index);
    resolve(in, stacks, &error->stack);
    resolve(in, stacks, &error->allocated_stack);
    resolve(in, stacks, &error->freed_stack);
    resolve(in, threads, &error->thread);
    resolve(in, threads, &error->allocated_thread);
    resolve(in, threads, &error->freed_thread);
    resolve(in, tags, &error->tag);
  }
}

static void take_from(input *in, amount *whole, amount part, const char *damage) {
  if (part.bytes > whole->bytes || part.blocks > whole->blocks) note_damage(in, damage);
  whole->bytes -= part.bytes;
  whole->blocks -= part.blocks;
}

// After this, no sum or difference of sizes in a report can overflow.
static void check_sizes(input *in, const capture *whole) {
  const char *too_much = "a site loses more than it holds";
  amount room = {INT64_MAX, INT64_MAX};
  g_autoptr(GArray) by_site = g_array_new(FALSE, TRUE, sizeof(amount));
  amount *left = (amount *)g_array_set_size(by_site, whole->site_table->len)->data;
  for (guint index = 1; index < whole->site_table->len; index++) {
    const capture_site *site = site_at(whole, index);
    left[index] = site_live(site);
    take_from(in, &room, left[index], "its sizes are larger than any memory");
    take_from(in, &left[index], (amount){site->direct_bytes, site->direct_blocks}, too_much);
  }
  for (guint index = 1; index < whole->held_table->len; index++) {
    const capture_held *held = held_at(whole, index);
    take_from(in, &left[held->site], (amount){held->bytes, held->blocks}, too_much);
  }
}

#define NEW_TABLE(type, name, FIELDS)                                      \
  fresh->name##_table = g_array_new(FALSE, FALSE, sizeof(capture_##name)); \
  g_array_append_vals(fresh->name##_table, (&(capture_##name){FIELDS(BLANK_FIELD)}), 1);

static capture *new_capture(GBytes *file) {
  enum { TEXT_CHUNK_BYTES = 4096 };
  capture *fresh = g_new0(capture, 1);
  CAPTURE_FLAT_RECORDS(NEW_TABLE)
  fresh->stack_table = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(stored_stack)), 1);
  fresh->texts = g_string_chunk_new(TEXT_CHUNK_BYTES);
  fresh->file = g_bytes_ref(file);
  return fresh;
}

bool capture_is_whole(GBytes *file) {
  size_t size = 0;
  const uint8_t *bytes = g_bytes_get_data(file, &size);
  return size > CAPTURE_MAGIC_BYTES + TRAILER_BYTES &&
         memcmp(bytes + size - CAPTURE_END_MARK_BYTES, CAPTURE_END_MARK, CAPTURE_END_MARK_BYTES) == 0;
}

// Gives what is wrong with the file as a whole, or NULL and its `records`.
static char *open_envelope(GBytes *file, input *records) {
  size_t size = 0;
  const uint8_t *bytes = g_bytes_get_data(file, &size);
  if (!size) return g_strdup("is empty");
  if (memcmp(bytes, CAPTURE_MAGIC, MIN(size, CAPTURE_MAGIC_BYTES)) != 0)
    return g_strdup("is not a capture; `poolhall leaks --capture PATH` writes one");
  *records = (input){.at = bytes + MIN(size, CAPTURE_MAGIC_BYTES), .end = bytes + size};
  uint64_t version = take_varint(records);
  if (version > CAPTURE_VERSION) {
    return g_strdup_printf("has format version %" PRIu64
                           ", and this poolhall reads up to %d; use a newer poolhall",
                           version, CAPTURE_VERSION);
  }
  if (!capture_is_whole(file))
    return g_strdup_printf("is truncated: it stops after %zu bytes, before its end mark", size);
  records->end -= TRAILER_BYTES;
  uint32_t checksum = 0;
  memcpy(&checksum, records->end, sizeof checksum);
  if (!version || GUINT32_FROM_LE(checksum) != crc32_z(0, bytes, size - TRAILER_BYTES))
    return g_strdup("is damaged: its checksum is wrong");
  return NULL;
}

capture *capture_parse(GBytes *file, char **problem) {
  input in = {0};
  *problem = open_envelope(file, &in);
  if (*problem) return NULL;
  capture *parsed = new_capture(file);
  take_records(&in, parsed);
  if (parsed->process_table->len != 2) note_damage(&in, "it does not describe one process");
  if (!in.damage) resolve_references(&in, parsed);
  if (!in.damage) check_sizes(&in, parsed);
  if (in.damage) {
    *problem = g_strconcat("is damaged: ", in.damage, NULL);
    capture_free(parsed);
    return NULL;
  }
  parsed->process = process_at(parsed, 1);
  parsed->play = parsed->play_table->len > 1 ? play_at(parsed, 1) : NULL;
  return parsed;
}

#define FREE_TABLE(type, name, FIELDS) g_array_unref(unwanted->name##_table);

void capture_free(capture *unwanted) {
  CAPTURE_RECORDS(FREE_TABLE)
  if (unwanted->module_by_id) g_hash_table_unref(unwanted->module_by_id);
  g_string_chunk_free(unwanted->texts);
  g_bytes_unref(unwanted->file);
  g_free(unwanted);
}

const capture_module *capture_program(const capture *from) {
  guint index = from->module_table->len - 1;
  while (index && !module_at(from, index)->is_program) index--;
  return module_at(from, index);
}

frame_cursor frames_of(const capture *from, uint64_t stack) {
  return (frame_cursor){from, stack_at(from, stack)->frames, stack_at(from, stack)->frame_count};
}

bool frame_next(frame_cursor *cursor, capture_frame *frame) {
  enum { MAX_VARINT_BYTES = 10 };
  if (!cursor->left) return false;
  cursor->left--;
  // take_field has seen each of these numbers end inside the file.
  input in = {.at = cursor->at, .end = cursor->at + CAPTURE_NUMBERS_PER_FRAME * MAX_VARINT_BYTES};
  uint64_t marked_id = take_varint(&in);
  uint64_t id = marked_id >> 1;
  // A module that the capture lacks is no module. Looking for such frames up front would cost every report.
  frame->module = GPOINTER_TO_UINT(g_hash_table_lookup(cursor->from->module_by_id, &id));
  frame->exact = marked_id & 1;
  frame->offset = take_varint(&in);
  cursor->at = in.at;
  return true;
}
